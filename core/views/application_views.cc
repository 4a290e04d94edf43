#include <algorithm>

#include "core/gang/status.h"
#include "core/rest/partition_reader.h"
#include "core/text/refusal_text.h"
#include "core/views/names.h"
#include "core/views/wait_messages.h"
#include "core/views/writing.h"

namespace berth::views {
namespace {

constexpr size_t kMostGangs = 100;

WaitMessages ExplainOldest(const Call& call, const std::vector<uint32_t>& applications) {
  std::vector<uint32_t> pods;
  for (const uint32_t row : applications) {
    if (const uint32_t oldest = call.survey().applications[row].oldest_waiting; oldest != kNoRow)
      pods.push_back(oldest);
  }
  return {call, pods};
}

void Write(JsonWriter& json, const Survey& survey, const ApplicationRow& application, const WaitMessages& messages) {
  json.Key("id").String(application.id);
  if (application.run != 0) json.Key("run").Int(Clamp(application.run));
  json.Key("name").String(application.name).Key("state").String(kApplicationStates[application.state]);
  WriteText(json, "namespace", application.scope);
  WriteText(json, "queue", application.queue);
  WriteText(json, "user", application.user);
  WriteTime(json, "submitted", application.create_time);
  WriteTime(json, "started", application.start_time);
  WriteTime(json, "finished", application.finish_time);
  WritePodsAndUse(json, survey, survey.UseOf(application));
  const uint32_t oldest = application.oldest_waiting;
  WriteText(json, "message", oldest == kNoRow ? application.rejection : messages.Of(survey.pods[oldest]));
}

void WriteGroup(JsonWriter& json, const State& state, GroupId id) {
  const GroupSpec& spec = state.groups[id].spec;
  json.BeginObject().Key("name").String(spec.name).Key("min").Int(spec.min);
  if (spec.max) json.Key("max").Int(*spec.max);
  json.Key("placed").Int(state.roster.Placed(id)).Key("waiting").Int(state.roster.Count(id, Role::kHeld, Role::kLoose));
  json.Key("slots").Int(state.roster.Count(id, Role::kSlot)).Key("finished").Int(spec.finished).EndObject();
}

void WriteGangs(JsonWriter& json, const State& state, const std::string& application) {
  constexpr absl::string_view kStates[] = {"Waiting", "Started", "Running", "Dissolved", "Failed"};
  auto entry = state.gangs_by_application.lower_bound({application, GangId{0}});
  for (size_t count = 0; count < kMostGangs; ++count, ++entry) {
    if (entry == state.gangs_by_application.end() || entry->first != application) break;
    const Gang& gang = state.gangs[entry->second];
    json.BeginObject().Key("id").String(gang.name);
    json.Key("state").String(kStates[static_cast<size_t>(ShownState(state, entry->second))]);
    WriteTime(json, "started", gang.start_time);
    WriteText(json, "domain", gang.domain.value_or(""));
    if (!gang.refusals.empty()) json.Key("message").String(DescribeRefusals(gang.refusals));
    json.Key("groups").BeginArray();
    for (const GroupId group : gang.groups) WriteGroup(json, state, group);
    json.EndArray().EndObject();
  }
}

// Empty if it has been dropped since the survey.
Life FindLife(const State& state, const std::string& id, uint64_t run) {
  if (run != 0) return run > state.finished_dropped ? state.finished[run - state.finished_dropped - 1].life : Life{};
  const ApplicationId found = state.applications.Find(id);
  return found ? state.applications[found].life : Life{};
}

}  // namespace

absl::Status WriteApplications(const Call& call) {
  const Survey& survey = call.survey();
  Parameters& parameters = call.parameters;
  std::vector<absl::string_view> words(std::begin(kApplicationStates), std::end(kApplicationStates));
  words.insert(words.end(), {"active", "finished"});
  const uint32_t states = parameters.Choices("state", words);
  const std::string search = parameters.Text("search");
  const std::string name = parameters.Text("name");
  const std::string scope = parameters.Text("namespace");
  const std::string queue = parameters.Text("queue");
  const std::string user = parameters.Text("user");
  const size_t sort =
      parameters.Choice("sort", {"submitted", "name", "used", "pending", "pods", "waitingPods"}).value_or(0);
  const ResourceId resource = ReadResource(call);
  std::vector<Ranked> rows;
  for (uint32_t at = 0; at < survey.applications.size(); ++at) {
    const ApplicationRow& application = survey.applications[at];
    if (!IsChosen(states, application.state) && !IsChosen(states, words.size() - (application.run == 0 ? 2 : 1)))
      continue;
    if (!Passes(name, application.name) || !Passes(scope, application.scope) || !Passes(user, application.user) ||
        !IsWithin(application.queue, queue) || !Mentions(application.id, search))
      continue;
    const Use& use = survey.UseOf(application);
    const Sum keys[] = {application.create_time, 0,        use.used[resource],
                        use.pending[resource],   use.pods, use.waiting_pods};
    rows.push_back({Ratio(keys[sort], 1), application.name, at});
  }
  const std::vector<uint32_t> page = ChoosePage(call, std::move(rows), ReadOrder(parameters, sort == 1));
  const WaitMessages messages = ExplainOldest(call, page);
  WriteItems(call.json, page, [&](uint32_t row) { Write(call.json, survey, survey.applications[row], messages); });
  return absl::OkStatus();
}

absl::Status WriteApplication(const Call& call) {
  const Survey& survey = call.survey();
  const std::string id = call.parameters.Required("id");
  const uint64_t run = call.parameters.Number("run").value_or(0);
  uint32_t row = kNoRow;
  // The active ones come first, and then the finished ones, oldest first.
  for (uint32_t at = 0; at < survey.applications.size(); ++at) {
    const ApplicationRow& application = survey.applications[at];
    if (application.id != id || (run != 0 && application.run != run)) continue;
    row = at;
    if (application.run == 0) break;
  }
  if (row == kNoRow) return absl::NotFoundError("There is no application " + id);
  const ApplicationRow& found = survey.applications[row];
  JsonWriter& json = call.json;
  Write(json, survey, found, ExplainOldest(call, {row}));
  Life life;
  json.Key("gangs").BeginArray();
  call.reader.Read([&](const State& state) {
    life = FindLife(state, id, found.run);
    if (found.run == 0) WriteGangs(json, state, id);
  });
  json.EndArray().Key("peak").BeginObject();
  std::ranges::sort(life.most_used);
  for (const auto& [name, amount] : life.most_used) json.Key(name).Int(amount);
  json.EndObject().Key("timeline").BeginArray();
  for (const Life::Change& change : life.changes) {
    WriteTime(json.BeginObject(), "time", change.time);
    json.Key("state").String(NameOf(change.stage)).EndObject();
  }
  json.EndArray();
  return absl::OkStatus();
}

}  // namespace berth::views
