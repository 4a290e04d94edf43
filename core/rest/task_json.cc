#include "core/rest/task_json.h"

#include "absl/strings/str_cat.h"
#include "core/rest/yunikorn_json.h"
#include "core/text/refusal_text.h"

namespace berth {
namespace {

bool IsForeign(const Task& task) { return !task.application && task.role != Role::kBooking; }

// Empty unless the task is pinned to a node that is known.
absl::string_view RequiredNode(const State& state, const Task& task) {
  if (!task.preemption.pinned) return "";
  if (task.node) return state.nodes[task.node].name;
  const auto& affinity = state.shapes[task.shape].spec->constraints.node_affinity;
  if (!affinity || affinity->size() != 1) return "";
  for (const Requirement& name : affinity->front().names) {
    if (name.op == Operator::kIn && name.values.size() == 1) return name.values.front();
  }
  return "";
}

void WriteTags(JsonWriter& json, const State& state, const Task& task) {
  const Identity& identity = state.identities[task.identity];
  json.Key("allocationTags").BeginObject();
  json.Key("creationTime").String(absl::StrCat(task.create_time / kSecond));
  if (IsForeign(task)) json.Key("foreign").String(task.node_owned ? "static" : "default");
  for (const auto& [key, value] : identity.labels) json.Key(absl::StrCat("kubernetes.io/label/", key)).String(value);
  json.Key("kubernetes.io/meta/namespace").String(identity.scope);
  WriteIfSet(json, "kubernetes.io/meta/podName", task.display_name);
  WriteIfSet(json, "yunikorn.apache.org/requiredNode", RequiredNode(state, task));
  json.EndObject();
}

void BeginTask(JsonWriter& json, const State& state, TaskId id) {
  const Task& task = state.tasks[id];
  json.BeginObject().Key("allocationKey").String(task.name);
  WriteTags(json, state, task);
  WriteIfSet(json, "resource", ToResourceMap(state, RequestOf(state, id)));
  json.Key("priority").String(absl::StrCat(task.priority));
  WriteIfTrue(json, "placeholder", task.placeholder);
  if (!task.application) return;
  WriteIfSet(json, "requestTime", task.create_time);
  json.Key("applicationId").String(YuniKornId(state.applications[task.application]));
  if (task.group) WriteIfSet(json, "taskGroupName", state.groups[task.group].spec.name);
  WriteIfTrue(json, "originator", task.preemption.originator);
}

// Scripts look for YuniKorn's two texts about quotas.
std::string LogMessage(const Refusals& refusals) {
  const Refusal& first = refusals.front();
  if (first.rule != Rule::kResourceLimit) return DescribeRefusals(refusals);
  return first.user.empty() && first.group.empty() ? "Not enough queue quota" : "Not enough user quota";
}

}  // namespace

std::string AllocationJson(const State& state, TaskId id) {
  const Task& task = state.tasks[id];
  JsonWriter json;
  BeginTask(json, state, id);
  WriteIfSet(json, "allocationTime", task.create_time);
  json.Key("nodeId").String(state.nodes[task.node].name);
  WriteIfTrue(json, "preempted", task.is_victim());
  WriteIfTrue(json, "preemptable", IsForeign(task) && !task.node_owned);
  return json.EndObject().Take();
}

std::string AskJson(const State& state, TaskId id, const Refusals& refusals, uint32_t times, Nanos now) {
  JsonWriter json;
  BeginTask(json, state, id);
  WriteIfSet(json, "requiredNodeId", RequiredNode(state, state.tasks[id]));
  WriteIfTrue(json, "triggeredPreemption", !state.victims.Of(id).empty());
  if (!refusals.empty()) {
    json.Key("allocationLog").BeginArray().BeginObject().Key("message").String(LogMessage(refusals));
    json.Key("lastOccurrence").Int(now).Key("count").Int(std::max(times, 1U)).EndObject().EndArray();
    WriteIfTrue(json, "schedulingAttempted", true);
    WriteIfTrue(json, "triggeredScaleUp", NeedsNode(refusals));
  }
  return json.EndObject().Take();
}

}  // namespace berth
