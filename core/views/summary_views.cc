// The views that sum up a partition: its overview, causes, holders and queues.
#include "absl/container/flat_hash_map.h"
#include "core/views/names.h"
#include "core/views/writing.h"

namespace berth::views {

absl::Status WriteOverview(const Call& call) {
  const Survey& survey = call.survey();
  JsonWriter& json = call.json;
  json.Key("partition").String(call.partition).Key("shimConnected").Bool(survey.shim_connected);
  WriteText(json.Key("dryRun").Bool(survey.dry_run), "configProblem", survey.config_problem);
  json.Key("nodes").Int(std::ssize(survey.nodes_by_name)).Key("applications").Int(survey.active_applications);
  json.Key("pods").BeginObject();
  for (size_t i = 0; i < std::size(kPodStates); ++i) json.Key(kPodStates[i]).Int(survey.pods_by_state[i]);
  json.EndObject().Key("resources").BeginArray();
  for (const auto& [name, id] : survey.resource_ids) json.String(name);
  WriteAmounts(json.EndArray(), "capacity", survey, survey.capacity);
  WriteUse(json, survey, survey.use);
  WriteAmounts(json, "foreign", survey, survey.foreign);
  WriteAmounts(json, "static", survey, survey.statics);
  WriteAmounts(json.Key("victims").Int(survey.victims), "free", survey, survey.free);
  return absl::OkStatus();
}

absl::Status WriteCauses(const Call& call) {
  const Survey& survey = call.survey();
  std::vector<Ranked> rows;
  for (uint32_t at = 0; at < survey.causes.size(); ++at)
    rows.push_back({static_cast<double>(survey.causes[at].pods), survey.causes[at].id, at});
  JsonWriter& json = call.json;
  WriteItems(json, ChoosePage(call, std::move(rows), Order::kDescending), [&](uint32_t row) {
    const CauseRow& cause = survey.causes[row];
    json.Key("id").String(cause.id).Key("rule").String(cause.rule).Key("title").String(cause.title);
    WriteText(json, "message", cause.message);
    json.Key("pods").Int(cause.pods).Key("applications").Int(cause.applications);
    WriteAmounts(json, "request", survey, cause.request);
    WriteTime(json.Key("needsNode").Bool(cause.needs_node), "oldest", cause.oldest);
  });
  return absl::OkStatus();
}

absl::Status WriteHolders(const Call& call) {
  constexpr absl::string_view ApplicationRow::* kNames[] = {&ApplicationRow::queue, &ApplicationRow::id,
                                                            &ApplicationRow::user, &ApplicationRow::scope};
  const auto name = kNames[call.parameters.Choice("by", {"queue", "application", "user", "namespace"}).value_or(0)];
  const Survey& survey = call.survey();
  const ResourceId resource = ReadResource(call);
  std::vector<Ranked> rows;
  std::deque<Use> sums;
  absl::flat_hash_map<absl::string_view, uint32_t> positions;
  const bool is_summed = name != &ApplicationRow::id;
  for (const ApplicationRow& application : survey.applications) {
    const Use& use = survey.UseOf(application);
    const Sum held = use.used[resource] + use.reserved[resource];
    if (held == 0 && use.pending[resource] == 0) continue;
    if (!is_summed) {
      rows.push_back({static_cast<double>(held), application.id, application.use});
      continue;
    }
    const auto [entry, added] = positions.try_emplace(application.*name, static_cast<uint32_t>(rows.size()));
    if (added) {
      rows.push_back({0, application.*name, entry->second});
      sums.emplace_back();
    }
    rows[entry->second].key += static_cast<double>(held);
    sums[entry->second].Add(use);
  }
  const std::deque<Use>& uses = is_summed ? sums : survey.application_uses;
  std::vector<absl::string_view> names(uses.size());
  for (const Ranked& row : rows) names[row.row] = row.name;
  WriteItems(call.json, ChoosePage(call, std::move(rows), Order::kDescending),
             [&](uint32_t row) { WritePodsAndUse(call.json.Key("name").String(names[row]), survey, uses[row]); });
  return absl::OkStatus();
}

absl::Status WriteQueues(const Call& call) {
  const Survey& survey = call.survey();
  const std::string within = call.parameters.Text("queue");
  const std::string search = call.parameters.Text("search");
  std::vector<Ranked> rows;
  for (uint32_t at = 0; at < survey.queues.size(); ++at) {
    const absl::string_view name = survey.queues[at].name;
    if (IsWithin(name, within) && Mentions(name, search)) rows.push_back({.row = at});
  }
  JsonWriter& json = call.json;
  WriteItems(json, ChoosePage(call, std::move(rows), Order::kAscending), [&](uint32_t row) {
    const QueueRow& queue = survey.queues[row];
    json.Key("name").String(queue.name);
    if (queue.parent != kNoRow) json.Key("parent").String(survey.queues[queue.parent].name);
    json.Key("depth").Int(queue.depth).Key("leaf").Bool(queue.leaf).Key("dynamic").Bool(queue.dynamic);
    json.Key("draining").Bool(queue.draining).Key("applications").Int(queue.applications);
    if (queue.max_applications != 0) json.Key("maxApplications").Int(Clamp(queue.max_applications));
    WritePodsAndUse(json, survey, queue.use);
    WriteAmounts(json, "guaranteed", survey, queue.guaranteed);
    if (queue.name == "root") {
      WriteAmounts(json, "max", survey, survey.capacity);
    } else {
      WriteAmounts(json, "max", survey, queue.max);
    }
  });
  return absl::OkStatus();
}

}  // namespace berth::views
