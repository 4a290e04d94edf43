#include "core/queues/queue_tree.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "core/history/records.h"
#include "core/model/shared_rows.h"
#include "core/queues/accounts.h"

namespace berth {
namespace {

using events::Change;
using events::Detail;

const std::shared_ptr<const QueueSettings>& NoSettings() {
  static const auto settings = std::make_shared<const QueueSettings>();
  return settings;
}

void RecordQueue(State& state, const Queue& queue, Change change, Detail detail, absl::string_view message = "") {
  Record(state, {events::Type::kQueue, change, detail}, {.queue = queue.name, .message = message});
}

void Replace(State& state, const Queue& queue, Detail detail, Resources& resources, const NamedAmounts& amounts) {
  const Resources before = std::exchange(resources, AcquireResources(state, amounts));
  if (before != resources) Record(state, {events::Type::kQueue, Change::kSet, detail}, {.queue = queue.name}, amounts);
  Release(state, before);
}

// Puts the queue's settings and overrides in force.
void ApplySettings(State& state, QueueId id) {
  Queue& queue = state.queues[id];
  Quota& quota = state.quotas[queue.quota];
  const QueueSettings& settings = *queue.settings;
  const QueueQuota& overrides = queue.overrides;
  Replace(state, queue, Detail::kQueueGuaranteed, queue.guaranteed,
          overrides.guaranteed.empty() ? settings.guaranteed : overrides.guaranteed);
  Replace(state, queue, Detail::kQueueMax, quota.max, overrides.max.empty() ? settings.max : overrides.max);
  const uint64_t applications =
      overrides.max_applications == 0 ? settings.max_applications : overrides.max_applications;
  if (std::exchange(quota.max_applications, applications) != applications) {
    RecordQueue(state, queue, Change::kSet, Detail::kQueueConfiguration,
                absl::StrCat("maxapplications: ", applications));
  }
  queue.policy = settings.policy;
  if (queue.config || !queue.parent) return;
  // The one property that a dynamic queue inherits.
  if (!settings.properties.contains(std::string(kPriorityPreemptionProperty))) {
    queue.policy.priority_preemption = state.queues[queue.parent].policy.priority_preemption;
  }
  // Its pods may have had a guarantee in a queue that is gone, and a change of configuration must not stop them.
  if (queue.name == kRecoveryQueue) queue.policy.preemption = QueuePolicy::Preemption::kDisabled;
}

QueueId FindOrAddQueue(State& state, QueueId parent, absl::string_view name, Detail detail = Detail::kNone) {
  const auto [id, added] =
      state.queues.FindOrAdd(parent ? absl::StrCat(state.queues[parent].name, ".", name) : std::string(name));
  if (!added) return id;
  state.queues_came_or_went = true;
  Queue& queue = state.queues[id];
  RecordQueue(state, queue, Change::kAdd, detail);
  queue.short_name = std::string(name);
  queue.parent = parent;
  queue.settings = NoSettings();
  queue.quota = AcquireQuota(state, Quota::Kind::kQueue, id, "").first;
  if (parent) state.queues[parent].children.emplace(name, id);
  return id;
}

// Removes a dynamic or draining queue that is empty, and then its ancestors likewise.
void Prune(State& state, QueueId id) {
  while (id != state.root) {
    const Queue& queue = state.queues[id];
    if ((queue.config && !queue.draining) || !queue.children.empty() || !state.queue_applications.Of(id).empty())
      return;
    RecordQueue(state, queue, Change::kRemove, queue.config ? Detail::kNone : Detail::kQueueDynamic);
    const QueueId parent = queue.parent;
    state.queues[parent].children.erase(queue.short_name);
    Release(state, queue.guaranteed);
    Release(state, queue.quota);
    state.queues.Remove(id);
    state.queues_came_or_went = true;
    id = parent;
  }
}

void Configure(State& state, QueueId id, const QueueConfig& config) {
  Queue& queue = state.queues[id];
  if (queue.config && queue.is_leaf == config.parent) {
    RecordQueue(state, queue, Change::kSet, Detail::kQueueType,
                config.parent ? "leaf queue: false" : "leaf queue: true");
  }
  if (queue.config && queue.settings->properties != config.settings.properties) {
    RecordQueue(state, queue, Change::kSet, Detail::kQueueConfiguration, "properties");
  }
  // These share ownership of the whole configuration, so a draining queue keeps what it had.
  queue.config = {state.config, &config};
  queue.settings = {state.config, &config.settings};
  queue.overrides = {};
  queue.is_leaf = !config.parent;
  queue.draining = false;
  for (const QueueConfig& child : config.children) Configure(state, FindOrAddQueue(state, id, child.name), child);
}

void ApplySettingsBelow(State& state, QueueId id) {
  ApplySettings(state, id);
  for (const auto& [name, child] : state.queues[id].children) ApplySettingsBelow(state, child);
}

}  // namespace

void ConfigureQueues(State& state) {
  state.root = FindOrAddQueue(state, {}, "root");
  state.queues[state.root].is_leaf = false;
  if (!state.config) return;
  IdSet<QueueId> drained_before;
  for (const QueueId id : state.queues) {
    if (std::exchange(state.queues[id].draining, state.queues[id].config != nullptr)) drained_before.Insert(id);
  }
  Configure(state, state.root, state.config->root);
  ApplySettingsBelow(state, state.root);
  for (const QueueId id : state.queues) Prune(state, id);
  for (const QueueId id : state.queues) {
    const Queue& queue = state.queues[id];
    if (queue.draining == drained_before.Contains(id)) continue;
    RecordQueue(state, queue, Change::kSet, Detail::kQueueConfiguration,
                queue.draining ? "draining: true" : "draining: false");
  }
}

QueueId NearestQueue(const State& state, absl::string_view path) {
  while (!state.queues.Find(path)) path = path.substr(0, path.rfind('.'));
  return state.queues.Find(path);
}

void JoinQueue(State& state, ApplicationId application, const std::string& path) {
  QueueId id = NearestQueue(state, path);
  const absl::string_view missing = absl::string_view(path).substr(state.queues[id].name.size());
  for (const absl::string_view name : absl::StrSplit(missing, '.', absl::SkipEmpty())) {
    id = FindOrAddQueue(state, id, name, Detail::kQueueDynamic);
    Queue& queue = state.queues[id];
    queue.is_leaf = queue.name == path;
    if (auto settings = TemplateOf(state, id); settings && queue.is_leaf && path != kRecoveryQueue) {
      queue.settings = std::move(settings);
    }
    ApplySettings(state, id);
  }
  state.applications[application].queue = id;
  state.queue_applications.Add(id, application);
  RecordApplication(state, application, {{events::Type::kQueue, Change::kAdd, Detail::kQueueApplication}});
}

void LeaveQueue(State& state, ApplicationId application) {
  if (!state.applications[application].queue) return;
  SetGroup(state, application, "");
  RecordApplication(state, application, {{events::Type::kQueue, Change::kRemove, Detail::kQueueApplication}});
  const QueueId queue = std::exchange(state.applications[application].queue, {});
  state.queue_applications.Remove(application);
  Prune(state, queue);
}

void OverrideSettings(State& state, QueueId id, QueueQuota overrides) {
  state.queues[id].overrides = std::move(overrides);
  ApplySettings(state, id);
}

std::shared_ptr<const QueueSettings> TemplateOf(const State& state, QueueId id) {
  for (; id; id = state.queues[id].parent) {
    const std::shared_ptr<const QueueConfig>& config = state.queues[id].config;
    if (config && config->child_template) return {config, &*config->child_template};
  }
  return nullptr;
}

bool IsDraining(const State& state, QueueId id) {
  while (id && !state.queues[id].draining) id = state.queues[id].parent;
  return static_cast<bool>(id);
}

}  // namespace berth
