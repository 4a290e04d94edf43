#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/container/btree_map.h"
#include "core/model/id_sets.h"
#include "core/model/ids.h"
#include "core/model/inputs.h"
#include "core/model/nanos.h"
#include "core/model/resources.h"
#include "core/model/table.h"

namespace berth {

// Rows with `users` are shared, and go with their last user. `snapshot` is the last one that mentioned a row.
// `sequence` counts arrivals, and ends every comparison so that no tie remains.

struct Resource {
  std::string name;
  uint32_t users = 0;
};

struct Shape {
  std::string name;  // The spec's key.
  uint32_t users = 0;
  std::shared_ptr<const ShapeSpec> spec;
  Resources request;
};

// A namespace and labels, which most tasks share with others.
struct Identity {
  std::string name;  // A key made of both.
  uint32_t users = 0;
  std::string scope;
  Labels labels;
};

struct Node {
  std::string name;
  bool declared = false;  // Otherwise the row only keeps count of allocations that name it.
  uint32_t snapshot = 0;
  Resources capacity;
  Totals used;  // By every task on it, foreign ones too.
  NodeSpec spec;
};

struct Queue {
  std::string name;  // The full path.
  std::string short_name;
  QueueId parent;
  absl::btree_map<std::string, QueueId> children;
  Totals used;  // These two include the queues below.
  Totals pending;
};

struct Application {
  std::string name;
  bool implicit = false;  // Made for asks that name no application, and gone with the last of them.
  uint32_t snapshot = 0;
  uint64_t sequence = 0;
  Nanos create_time = 0;
  std::string scope;
  std::string user;
  QueueId queue;  // None until it is declared.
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
  IdentityId identity;
  ShapeId shape;
  ApplicationId application;  // None if it is foreign.
  NodeId node;                // None while it waits.
  int32_t priority = 0;
  uint32_t snapshot = 0;
  uint64_t sequence = 0;
  uint64_t attempt = 0;
  Nanos create_time = 0;
  Phase phase = Phase::kWaiting;
  bool node_owned = false;
  uint8_t failures = 0;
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

  Membership<NodeId, TaskId> node_tasks;
  Membership<ApplicationId, TaskId> application_tasks;
  Membership<QueueId, ApplicationId> queue_applications;

  QueueId root;
  Totals capacity;  // Of the declared nodes.
  uint32_t declared_nodes = 0;
  uint32_t unconfirmed = 0;
  uint32_t snapshot = 0;  // Counts the snapshots begun.
  uint64_t last_sequence = 0;
  uint64_t last_attempt = 0;
};

inline const Resources& RequestOf(const State& state, TaskId task) {
  return state.shapes[state.tasks[task].shape].request;
}

// None if the task is foreign or its application is not declared.
inline QueueId QueueOf(const State& state, TaskId task) {
  const ApplicationId application = state.tasks[task].application;
  return application ? state.applications[application].queue : QueueId{};
}

}  // namespace berth
