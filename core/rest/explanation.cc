#include "core/rest/explanation.h"

#include "absl/time/clock.h"
#include "berth/v1/model.pb.h"
#include "core/rest/yunikorn_json.h"
#include "core/text/refusal_text.h"

namespace berth {
namespace {

void WriteRefusal(JsonWriter& json, const Refusal& refusal) {
  json.BeginObject().Key("rule").String(v1::Refusal::Rule_Name(static_cast<v1::Refusal::Rule>(refusal.rule)));
  WriteIfSet(json, "subject", refusal.subject);
  WriteIfSet(json, "nodes", int64_t{refusal.nodes});
  WriteIfSet(json, "needed", refusal.needed);
  WriteIfSet(json, "available", refusal.available);
  WriteIfSet(json, "used", refusal.used);
  WriteIfSet(json, "limit", refusal.limit);
  WriteIfSet(json, "nearestNode", refusal.nearest_node);
  WriteIfSet(json, "queue", refusal.queue);
  WriteIfSet(json, "user", refusal.user);
  WriteIfSet(json, "group", refusal.group);
  json.EndObject();
}

std::string FindByName(PartitionReader& reader, const std::string& scope, const std::string& name) {
  std::string found;
  reader.VisitAll(&State::tasks, kRowsToCount, [&](const State& state, TaskId id) {
    const Task& task = state.tasks[id];
    if (task.display_name == name && state.identities[task.identity].scope == scope) found = task.name;
  });
  return found;
}

std::string ExplanationJson(const Partition& partition, TaskId id, Nanos now) {
  const State& state = partition.state();
  JsonWriter json;
  json.BeginObject().Key("allocationKey").String(state.tasks[id].name);
  if (const NodeId node = state.tasks[id].node) {
    const std::string& name = state.nodes[node].name;
    return json.Key("nodeId").String(name).Key("message").String("It is placed on " + name + ".").EndObject().Take();
  }
  const auto [refusals, series] = partition.ExplainInFull(id);
  json.Key("message").String(DescribeRefusals(refusals) + DescribeRepeats(series.count, now - series.since));
  WriteIfSet(json, "count", int64_t{series.count});
  WriteIfSet(json, "since", series.since);
  json.Key("needsNode").Bool(NeedsNode(refusals)).Key("refusals").BeginArray();
  for (const Refusal& refusal : refusals) WriteRefusal(json, refusal);
  return json.EndArray().EndObject().Take();
}

}  // namespace

HttpResponse GetExplanation(const Call& call) {
  PartitionReader& reader = *call.partition;
  const std::string key =
      call.parameters.size() == 1 ? call.parameters[0] : FindByName(reader, call.parameters[0], call.parameters[1]);
  std::string body;
  reader.Read([&](const State& state) {
    if (const TaskId id = state.tasks.Find(key))
      body = ExplanationJson(reader.hosted().partition, id, absl::GetCurrentTimeNanos());
  });
  return body.empty() ? ErrorAnswer(404, "Pod not found") : JsonAnswer(std::move(body));
}

}  // namespace berth
