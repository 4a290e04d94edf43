#include "core/rest/queue_json.h"

#include <algorithm>
#include <limits>
#include <map>

#include "absl/strings/match.h"
#include "core/queues/queue_tree.h"
#include "core/rest/yunikorn_json.h"

namespace berth {
namespace {

struct QueueCopy {
  bool is_leaf = false;
  bool is_managed = false;
  bool draining = false;
  std::shared_ptr<const QueueSettings> settings;
  std::shared_ptr<const QueueSettings> child_template;
  QueuePolicy policy;
  ResourceMap pending;
  ResourceMap max;
  ResourceMap guaranteed;
  ResourceMap allocated;
  ResourceMap headroom;
  uint64_t max_applications = 0;
  uint64_t applications = 0;
  int32_t priority = 0;
  ResourceMap preempting;
  std::vector<std::string> children;
};

// By path.
using QueueCopies = std::map<std::string, QueueCopy>;

// Empty for the root.
absl::string_view ParentPath(absl::string_view path) {
  const size_t dot = path.rfind('.');
  return dot == absl::string_view::npos ? "" : path.substr(0, dot);
}

ResourceMap MaxOf(const State& state, QueueId id) {
  if (id == state.root) return ToResourceMap(state, state.capacity);
  return ToResourceMap(state, state.quotas[state.queues[id].quota].max);
}

ResourceMap HeadroomOf(const State& state, QueueId id) {
  ResourceMap headroom;
  const auto narrow = [&](ResourceId resource, Sum max) {
    const Sum room = std::max<Sum>(max - LoadOf(state, id).used[resource], 0);
    Sum& least = headroom.try_emplace(YuniKornName(state.resources[resource].name), room).first->second;
    least = std::min(least, room);
  };
  for (; id != state.root; id = state.queues[id].parent) {
    for (const Amount& max : state.quotas[state.queues[id].quota].max) narrow(max.resource, max.value);
  }
  for (const Totals::Entry& capacity : state.capacity) narrow(capacity.resource, capacity.value);
  return headroom;
}

QueueCopy CopyOf(const State& state, QueueId id) {
  const Queue& queue = state.queues[id];
  const Quota& quota = state.quotas[queue.quota];
  return {.is_leaf = queue.is_leaf,
          .is_managed = queue.config != nullptr,
          .draining = queue.draining,
          .settings = queue.settings,
          .child_template = queue.is_leaf ? nullptr : TemplateOf(state, id),
          .policy = queue.policy,
          .pending = ToResourceMap(state, queue.pending),
          .max = MaxOf(state, id),
          .guaranteed = ToResourceMap(state, queue.guaranteed),
          .allocated = ToResourceMap(state, quota.load.used),
          .headroom = HeadroomOf(state, id),
          .max_applications = quota.max_applications,
          .applications = quota.applications,
          .priority = queue.pending_priorities.empty() ? std::numeric_limits<int32_t>::min()
                                                       : queue.pending_priorities.rbegin()->first};
}

// The engine's totals do not tell victims from tasks that end for other reasons.
void AddVictims(PartitionReader& reader, QueueCopies& queues) {
  const auto on_node = [](const State& state, NodeId id) -> PartitionReader::Tasks {
    if (state.nodes[id].load.leaving.empty()) return {};
    return state.node_tasks.Of(id);
  };
  const auto on_task = [&](const State& state, TaskId task) {
    if (!state.tasks[task].is_victim()) return;
    for (QueueId id = QueueOf(state, task); id; id = state.queues[id].parent) {
      const auto queue = queues.find(state.queues[id].name);
      if (queue != queues.end()) AddTo(queue->second.preempting, state, RequestOf(state, task));
    }
    reader.Charge(kRowsToCount / kRowsToCopy);
  };
  reader.VisitWithTasks(&State::nodes, reader.Ids(&State::nodes), kRowsToCount, on_node, on_task);
}

QueueCopies CopyQueues(PartitionReader& reader, const std::string& path, QueueScope scope) {
  QueueCopies queues;
  bool has_children = false;
  bool has_leaving = false;
  reader.Read([&](const State& state) {
    const QueueId id = state.queues.Find(path);
    if (!id) return;
    queues.emplace(path, CopyOf(state, id));
    has_children = !state.queues[id].children.empty();
    has_leaving = !LoadOf(state, id).leaving.empty();
  });
  if (has_children) {
    const std::string prefix = path + ".";
    reader.VisitAll(&State::queues, kRowsToCopy, [&](const State& state, QueueId id) {
      const std::string& name = state.queues[id].name;
      if (scope == QueueScope::kAlone ? ParentPath(name) != path : !absl::StartsWith(name, prefix)) return;
      queues.emplace(name, scope == QueueScope::kAlone ? QueueCopy{} : CopyOf(state, id));
    });
  }
  if (has_leaving) AddVictims(reader, queues);
  for (const auto& [name, queue] : queues) {
    const auto parent = queues.find(std::string(ParentPath(name)));
    if (parent != queues.end()) parent->second.children.push_back(name);
  }
  return queues;
}

void WriteTemplate(JsonWriter& json, const QueueSettings& settings) {
  json.Key("template").BeginObject();
  WriteIfSet(json, "maxApplications", Clamp(settings.max_applications));
  WriteIfSet(json, "maxResource", ToResourceMap(settings.max));
  WriteIfSet(json, "guaranteedResource", ToResourceMap(settings.guaranteed));
  WriteIfSet(json, "properties", settings.properties);
  json.EndObject();
}

void WritePolicy(JsonWriter& json, const QueuePolicy& policy, bool is_leaf) {
  json.Key("sortingPolicy").String(is_leaf && !policy.fair_applications ? "fifo" : "fair");
  json.Key("prioritySorting").Bool(policy.priority_first);
  json.Key("preemptionEnabled").Bool(policy.preemption != QueuePolicy::Preemption::kDisabled);
  json.Key("isPreemptionFence").Bool(policy.preemption == QueuePolicy::Preemption::kFence);
  json.Key("preemptionDelay").String(GoDuration(policy.preemption_delay));
  json.Key("quotaPreemptionDelay").String(GoDuration(policy.quota_preemption_delay));
  json.Key("isPriorityFence").Bool(policy.priority_fence);
  WriteIfSet(json, "priorityOffset", policy.priority_offset);
}

void Write(JsonWriter& json, const QueueCopies& queues, const std::string& path, absl::string_view partition,
           bool with_children) {
  const QueueCopy& queue = queues.at(path);
  json.BeginObject().Key("queuename").String(path).Key("status").String(queue.draining ? "Draining" : "Active");
  json.Key("partition").String(partition);
  WriteIfSet(json, "pendingResource", queue.pending);
  WriteIfSet(json, "maxResource", queue.max);
  WriteIfSet(json, "guaranteedResource", queue.guaranteed);
  WriteIfSet(json, "allocatedResource", queue.allocated);
  WriteIfSet(json, "preemptingResource", queue.preempting);
  WriteIfSet(json, "headroom", queue.headroom);
  json.Key("isLeaf").Bool(queue.is_leaf).Key("isManaged").Bool(queue.is_managed);
  WriteIfSet(json, "properties", queue.settings->properties);
  WriteIfSet(json, "parent", ParentPath(path));
  if (queue.child_template) WriteTemplate(json, *queue.child_template);
  if (with_children && !queue.children.empty()) {
    json.Key("children").BeginArray();
    for (const std::string& child : queue.children) Write(json, queues, child, "", true);
    json.EndArray();
  }
  WriteIfSet(json, "childNames", queue.children);
  WriteIfSet(json, "absUsedCapacity", Percentages(queue.allocated, queue.max));
  WriteIfSet(json, "maxRunningApps", Clamp(queue.max_applications));
  WriteIfSet(json, "runningApps", Clamp(queue.applications));
  json.Key("currentPriority").Int(queue.priority);
  WritePolicy(json, queue.policy, queue.is_leaf);
  json.EndObject();
}

}  // namespace

bool WriteQueue(JsonWriter& json, PartitionReader& reader, const std::string& path, QueueScope scope) {
  const QueueCopies queues = CopyQueues(reader, path, scope);
  if (queues.empty()) return false;
  Write(json, queues, path, scope == QueueScope::kPartition ? reader.name() : "", scope != QueueScope::kAlone);
  return true;
}

}  // namespace berth
