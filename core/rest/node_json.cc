#include "core/rest/node_json.h"

#include <algorithm>
#include <array>
#include <deque>

#include "absl/strings/str_cat.h"
#include "core/rest/partition_json.h"
#include "core/rest/task_json.h"
#include "core/rest/yunikorn_json.h"

namespace berth {
namespace {

constexpr int kBuckets = 10;

struct Tenants {
  std::vector<std::string> json;
  ResourceMap used;
};

struct NodeCopy {
  std::string name;
  Labels labels;
  bool cordoned = false;
  ResourceMap capacity;
  std::vector<std::string> reservations;
  Tenants ours;
  Tenants foreign;
};

enum class Detail : uint8_t { kSums, kAllocations };

std::deque<NodeCopy> CopyNodes(PartitionReader& reader, const std::vector<NodeId>& ids, Detail detail) {
  std::deque<NodeCopy> nodes;
  const auto on_node = [&](const State& state, NodeId id) -> PartitionReader::Tasks {
    const Node& node = state.nodes[id];
    if (!node.declared) return {};
    nodes.push_back({node.name, node.spec.labels, node.spec.cordoned, ToResourceMap(state, node.capacity)});
    for (const TaskId ask : state.node_reservations.Of(id)) nodes.back().reservations.push_back(state.tasks[ask].name);
    return state.node_tasks.Of(id);
  };
  const auto on_task = [&](const State& state, TaskId id) {
    const Task& task = state.tasks[id];
    if (!task.node || state.nodes[task.node].name != nodes.back().name) return;
    Tenants& tenants = task.application || task.role == Role::kBooking ? nodes.back().ours : nodes.back().foreign;
    AddTo(tenants.used, state, RequestOf(state, id));
    if (detail == Detail::kAllocations) tenants.json.push_back(AllocationJson(state, id));
  };
  reader.VisitWithTasks(&State::nodes, ids, kRowsToCopy, on_node, on_task);
  return nodes;
}

void Write(JsonWriter& json, const NodeCopy& node, absl::string_view partition) {
  ResourceMap available = node.capacity;
  for (const Tenants* tenants : {&node.ours, &node.foreign}) {
    for (const auto& [name, value] : tenants->used) available[name] -= value;
  }
  json.BeginObject().Key("nodeID").String(node.name);
  WriteIfSet(json, "hostName", node.labels.Find("si/hostname").value_or(""));
  WriteIfSet(json, "rackName", node.labels.Find("si/rackname").value_or(""));
  json.Key("attributes").BeginObject();
  for (const auto& [key, value] : node.labels) {
    if (key != "si/node-partition") json.Key(key).String(value);
  }
  json.Key("si/node-partition").String(partition).EndObject();
  WriteIfSet(json, "capacity", node.capacity);
  WriteIfSet(json, "allocated", node.ours.used);
  WriteIfSet(json, "occupied", node.foreign.used);
  WriteIfSet(json, "available", available);
  WriteIfSet(json, "utilized", Percentages(node.ours.used, node.capacity));
  WriteRawIfSet(json, "allocations", node.ours.json);
  WriteRawIfSet(json, "foreignAllocations", node.foreign.json);
  json.Key("schedulable").Bool(!node.cordoned).Key("isReserved").Bool(!node.reservations.empty());
  WriteIfSet(json, "reservations", node.reservations);
  json.EndObject();
}

}  // namespace

void WriteNodes(JsonWriter& json, PartitionReader& reader) {
  json.BeginArray();
  for (const NodeCopy& node : CopyNodes(reader, reader.Ids(&State::nodes), Detail::kAllocations)) {
    Write(json, node, reader.name());
  }
  json.EndArray();
}

bool WriteNode(JsonWriter& json, PartitionReader& reader, const std::string& name) {
  NodeId id;
  reader.Read([&](const State& state) { id = state.nodes.Find(name); });
  const std::deque<NodeCopy> nodes = CopyNodes(reader, {id}, Detail::kAllocations);
  if (nodes.empty() || nodes.front().name != name) return false;
  Write(json, nodes.front(), reader.name());
  return true;
}

void WriteUtilization(JsonWriter& json, PartitionReader& reader) {
  std::map<std::string, std::array<std::vector<std::string>, kBuckets>> by_resource;
  for (const NodeCopy& node : CopyNodes(reader, reader.Ids(&State::nodes), Detail::kSums)) {
    ResourceMap percentages = Percentages(node.ours.used, node.capacity);
    for (const auto& [resource, capacity] : node.capacity) {
      const Sum bucket = std::clamp<Sum>((percentages[resource] - 1) / kBuckets, 0, kBuckets - 1);
      by_resource[resource][static_cast<size_t>(bucket)].push_back(node.name);
    }
  }
  json.BeginObject().Key("clusterId").String(ClusterId(reader)).Key("partition").String(reader.name());
  if (!by_resource.empty()) json.Key("utilizations").BeginArray();
  for (const auto& [resource, buckets] : by_resource) {
    json.BeginObject().Key("type").String(resource).Key("utilization").BeginArray();
    for (int i = 0; i < kBuckets; ++i) {
      json.BeginObject().Key("bucketName").String(absl::StrCat(i * 10, "-", (i + 1) * 10, "%"));
      WriteIfSet(json, "numOfNodes", std::ssize(buckets[i]));
      WriteIfSet(json, "nodeNames", buckets[i]);
      json.EndObject();
    }
    json.EndArray().EndObject();
  }
  if (!by_resource.empty()) json.EndArray();
  json.EndObject();
}

}  // namespace berth
