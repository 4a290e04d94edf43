#include "core/rest/node_json.h"

#include "absl/strings/str_cat.h"
#include "core/rest/yunikorn_json.h"

namespace berth {
namespace {

void WriteTags(JsonWriter& json, const State& state, const Task& task) {
  const Identity& identity = state.identities[task.identity];
  json.Key("allocationTags").BeginObject();
  json.Key("creationTime").String(absl::StrCat(task.create_time / kSecond));
  if (!task.application) json.Key("foreign").String(task.node_owned ? "static" : "default");
  for (const auto& [key, value] : identity.labels) json.Key(absl::StrCat("kubernetes.io/label/", key)).String(value);
  json.Key("kubernetes.io/meta/namespace").String(identity.scope);
  WriteIfSet(json, "kubernetes.io/meta/podName", task.display_name);
  json.EndObject();
}

void WriteAllocation(JsonWriter& json, const State& state, TaskId id) {
  const Task& task = state.tasks[id];
  json.BeginObject().Key("allocationKey").String(task.name);
  WriteTags(json, state, task);
  if (task.application) WriteIfSet(json, "requestTime", task.create_time);
  WriteIfSet(json, "allocationTime", task.create_time);
  WriteIfSet(json, "resource", ToResourceMap(state, RequestOf(state, id)));
  json.Key("priority").String(absl::StrCat(task.priority));
  json.Key("nodeId").String(state.nodes[task.node].name);
  if (task.application) {
    json.Key("applicationId").String(state.applications[task.application].name);
  } else {
    WriteIfTrue(json, "preemptable", !task.node_owned);
  }
  json.EndObject();
}

struct Tenants {
  std::vector<TaskId> tasks;
  ResourceMap used;
};

void WriteAllocations(JsonWriter& json, absl::string_view key, const State& state, const Tenants& tenants) {
  if (tenants.tasks.empty()) return;
  json.Key(key).BeginArray();
  for (const TaskId task : tenants.tasks) WriteAllocation(json, state, task);
  json.EndArray();
}

}  // namespace

void WriteNode(JsonWriter& json, const State& state, absl::string_view partition, NodeId id) {
  const Node& node = state.nodes[id];
  Tenants ours;
  Tenants foreign;
  for (const TaskId task : state.node_tasks.Of(id)) {
    Tenants& tenants = state.tasks[task].application ? ours : foreign;
    tenants.tasks.push_back(task);
    AddTo(tenants.used, state, RequestOf(state, task));
  }
  const ResourceMap capacity = ToResourceMap(state, node.capacity);
  ResourceMap available = capacity;
  for (const Tenants* tenants : {&ours, &foreign}) {
    for (const auto& [name, value] : tenants->used) available[name] -= value;
  }

  json.BeginObject().Key("nodeID").String(node.name);
  WriteIfSet(json, "hostName", node.spec.labels.Find("si/hostname").value_or(""));
  WriteIfSet(json, "rackName", node.spec.labels.Find("si/rackname").value_or(""));
  json.Key("attributes").BeginObject();
  for (const auto& [key, value] : node.spec.labels) {
    if (key != "si/node-partition") json.Key(key).String(value);
  }
  json.Key("si/node-partition").String(partition).EndObject();
  WriteIfSet(json, "capacity", capacity);
  WriteIfSet(json, "allocated", ours.used);
  WriteIfSet(json, "occupied", foreign.used);
  WriteIfSet(json, "available", available);
  WriteIfSet(json, "utilized", Percentages(ours.used, capacity));
  WriteAllocations(json, "allocations", state, ours);
  WriteAllocations(json, "foreignAllocations", state, foreign);
  json.Key("schedulable").Bool(!node.spec.cordoned).Key("isReserved").Bool(false).EndObject();
}

}  // namespace berth
