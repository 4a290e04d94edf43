#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>

#include "absl/container/btree_map.h"
#include "core/config/config.h"
#include "core/model/census.h"
#include "core/model/counters.h"
#include "core/model/gang.h"
#include "core/model/id_sets.h"
#include "core/model/ids.h"
#include "core/model/inputs.h"
#include "core/model/life.h"
#include "core/model/nanos.h"
#include "core/model/refusal.h"
#include "core/model/resources.h"
#include "core/model/table.h"
#include "eventsvc/batch.h"

namespace berth {

// Rows with `users` are shared, and go with their last user. `snapshot` is the last one that mentioned a row.
// `sequence` counts arrivals, and ends every comparison so that no tie remains.

struct Resource {
  std::string name;
  uint32_t users = 0;
};

// A variant is a shape as it is for a waiting task with certain labels. Nodes refuse all its tasks alike.
struct Shape {
  std::string name;  // A key made of the spec, and of the scope if that matters.
  uint32_t users = 0;
  std::shared_ptr<const ShapeSpec> spec;
  Resources request;
  std::shared_ptr<const RelationRows> rows;  // Null if it has no relations and no guards.

  // Only for a variant.
  ShapeId base;
  std::vector<SelectionId> own_selections;  // Those of its affinity and spread that its tasks are in.
  std::vector<TallyId> guards;              // That are aimed at its tasks, in the order of their kinds and keys.

  [[nodiscard]] bool IsIn(SelectionId selection) const { return std::ranges::count(own_selections, selection) > 0; }
};

// A namespace and labels, which most tasks share with others.
struct Identity {
  std::string name;  // A key made of both.
  uint32_t users = 0;
  std::string scope;
  Labels labels;
  std::vector<SelectionId> selections;  // That it matches, in order.
};

struct Node {
  std::string name;
  bool declared = false;  // Otherwise the row only keeps count of allocations that name it.
  uint32_t snapshot = 0;
  Resources capacity;
  Load load;       // Of every task on it, foreign ones too.
  Totals foreign;  // The part of its use that is in no application.
  uint32_t slots = 0;
  NodeSpec spec;
};

// Counts what a queue's subtree uses, or one user's or group's part of it, against a maximum.
// Every queue has one; a user or group has one only where a limit names it.
struct Quota {
  enum class Kind : uint8_t { kQueue, kUser, kGroup };

  std::string name;  // A key made of the next three.
  Kind kind = Kind::kQueue;
  QueueId queue;
  std::string holder;  // The user or group.
  uint32_t users = 0;
  Resources max;                  // A resource that is not listed is unlimited.
  uint64_t max_applications = 0;  // Zero is unlimited.
  Load load;
  uint64_t applications = 0;  // That have started.
};

// The quotas that an application is charged to. Applications with the same account are refused alike.
struct Account {
  std::string name;  // A key made of the quotas.
  uint32_t users = 0;
  QueueId leaf;
  std::vector<QuotaId> quotas;  // Users' and groups', then the queues' from the leaf up.
};

struct Queue {
  std::string name;  // The full path.
  std::string short_name;
  QueueId parent;
  absl::btree_map<std::string, QueueId> children;
  bool is_leaf = true;
  bool draining = false;                          // Removed from the configuration; it goes when it is empty.
  std::shared_ptr<const QueueConfig> config;      // Null for a dynamic queue, which also goes when it is empty.
  std::shared_ptr<const QueueSettings> settings;  // From the configuration, or the template that it was made from.
  QueueQuota overrides;                           // Of a dynamic queue's settings, by its applications.

  // These are in force.
  QueuePolicy policy;
  Resources guaranteed;
  QuotaId quota;  // Holds its maximums and its use.

  // These include the queues below. Priorities are as this queue reports them, after offsets and fences.
  Totals pending;
  absl::btree_map<int32_t, uint32_t> pending_priorities;

  QueueCounters counters;
};

struct Application {
  std::string name;
  bool declared = false;  // Otherwise the row only holds the tasks that name it.
  bool implicit = false;  // Declared by the engine for asks that name none, and gone once it has completed.
  uint32_t snapshot = 0;
  uint32_t queued_in_snapshot = 0;
  uint64_t sequence = 0;
  ApplicationSpec spec;
  Life life;  // A declared application that has completed is dormant, until a new task starts a new life.

  QueueId queue;  // These three are set while it is in a queue, which may be the recovery queue.
  AccountId account;
  std::string group;                       // The one that it is charged to, if any.
  std::shared_ptr<const Refusal> refusal;  // Set while no rule admits it.

  Totals used;
  Totals pending;
  uint32_t allocations = 0;
  uint32_t reservations = 0;
  std::optional<Quota::Kind> blocked_by;  // The limit on applications that the history says it waits for.
  bool ran = false;                       // It has had an allocation since it last had no tasks.
  bool started = false;                   // It counts against limits on applications: it ran, or holds a reservation.
};

struct FinishedApplication {
  ApplicationSpec spec;
  Life life;
  std::string queue;  // Empty if it was rejected.
  std::shared_ptr<const Refusal> refusal;
  Nanos finish_time = 0;
};

struct Budget {
  std::string name;
  uint32_t snapshot = 0;
  BudgetSpec spec;
  uint64_t told_after = 0;  // The last disruption before the shim said what it allows.
};

enum class Phase : uint8_t {
  kWaiting,
  kPlaced,  // Holds its room, and awaits the shim's answer.
  kAllocated,
};

// An ask, or the allocation that it became.
struct Task {
  std::string name;  // The id that the shim knows it by.
  std::string display_name;
  std::shared_ptr<const Mobility> mobility;  // Null if it has none.
  IdentityId identity;
  ShapeId shape;
  ShapeId variant;            // While it waits. May be the shape itself.
  ApplicationId application;  // None if it is foreign.
  NodeId node;                // None while it waits.
  NodeId reserved_on;         // Only while it waits.
  GroupId group;              // None unless it is in a gang.
  int32_t priority = 0;
  uint32_t snapshot = 0;
  uint64_t sequence = 0;
  uint64_t attempt = 0;
  Nanos create_time = 0;
  Nanos end_time = 0;       // Set once the shim says that it is ending.
  uint64_t disruption = 0;  // Set if it is a victim, or is being moved.
  PreemptionTerms preemption;
  bool leaving = false;  // It is ending or a victim, and not overdue.
  Phase phase = Phase::kWaiting;
  Role role = Role::kPlain;
  bool node_owned = false;
  bool placeholder = false;
  bool moving = false;  // Its disruption is a migration.
  uint8_t failures = 0;

  [[nodiscard]] bool is_victim() const { return disruption != 0 && !moving; }
};

// The facts of one partition, as plain values. Everything else in the engine is derived from them.
struct State {
  NamedTable<ResourceId, Resource> resources;
  NamedTable<ShapeId, Shape> shapes;
  NamedTable<IdentityId, Identity> identities;
  NamedTable<NodeId, Node> nodes;
  NamedTable<QueueId, Queue> queues;
  NamedTable<ApplicationId, Application> applications;
  NamedTable<TaskId, Task> tasks;
  NamedTable<QuotaId, Quota> quotas;
  NamedTable<AccountId, Account> accounts;
  NamedTable<BudgetId, Budget> budgets;

  NamedTable<GangId, Gang> gangs;
  NamedTable<GroupId, Group> groups;
  Roster roster;
  absl::btree_set<std::pair<std::string, GangId>> gangs_by_application;
  Census census;

  Membership<NodeId, TaskId> node_tasks;
  Membership<ApplicationId, TaskId> application_tasks;
  Membership<QueueId, ApplicationId> queue_applications;
  Membership<NodeId, TaskId> node_reservations;
  Membership<TaskId, TaskId> victims;           // Of each preemptor.
  Membership<BudgetId, TaskId> budget_victims;  // Until the shim reports them as ending.
  absl::flat_hash_map<std::string, std::vector<BudgetId>> budgets_by_scope;
  IdSet<TaskId> reserved;  // Asks.
  IdSet<TaskId> seats;
  IdSet<ApplicationId> refused;
  bool queues_came_or_went = false;  // Since the refused applications were last tried.

  std::shared_ptr<const PartitionConfig> config;  // While it is null, nothing is placed or stopped.
  std::string config_problem;                     // Why it is null.

  std::deque<FinishedApplication> finished;  // Oldest first.
  uint64_t finished_dropped = 0;             // From its front, so that a reader can keep its place.

  PartitionCounters counters;
  bool recording = true;
  events::Batch events;  // Until the partition hands them out.

  QueueId root;
  Totals capacity;  // Of the declared nodes.
  uint32_t declared_nodes = 0;
  uint32_t unconfirmed = 0;
  uint32_t snapshot = 0;  // Counts the snapshots begun.
  uint32_t complete_snapshot = 0;
  uint64_t landscape = 1;  // Grows when nodes or foreign tasks change.
  uint64_t last_sequence = 0;
  uint64_t last_attempt = 0;
  uint64_t last_disruption = 0;
};

inline const Resources& RequestOf(const State& state, TaskId task) {
  return state.shapes[state.tasks[task].shape].request;
}

inline const Load& LoadOf(const State& state, QueueId queue) { return state.quotas[state.queues[queue].quota].load; }

// None if the task is in no gang.
inline GangId GangOf(const State& state, TaskId task) {
  const GroupId group = state.tasks[task].group;
  return group ? state.groups[group].gang : GangId{};
}

// "namespace/name", or the id of a task without a name.
inline std::string DisplayName(const State& state, TaskId id) {
  const Task& task = state.tasks[id];
  if (task.group && IsProxy(task.role)) return "gang " + state.gangs[GangOf(state, id)].name;
  return task.display_name.empty() ? task.name : state.identities[task.identity].scope + "/" + task.display_name;
}

// None if the task is foreign or its application is in no queue.
inline QueueId QueueOf(const State& state, TaskId task) {
  const ApplicationId application = state.tasks[task].application;
  return application ? state.applications[application].queue : QueueId{};
}

}  // namespace berth
