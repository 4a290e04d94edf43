#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "absl/container/btree_map.h"
#include "core/model/state.h"

namespace berth {

// How much its gang needs a task.
enum class Need : uint8_t { kSpareSlot, kNone, kRequired };

[[nodiscard]] Need NeedOf(const State& state, TaskId id);

// Allocations of one class are alike to every law of preemption, so the laws are applied once per class.
struct VictimClass {
  int32_t priority = 0;
  QueueId leaf;
  bool opted_out = false;
  bool originator = false;
  Need need = Need::kNone;

  friend std::strong_ordering operator<=>(const VictimClass&, const VictimClass&) = default;
};

inline VictimClass VictimClassOf(const State& state, TaskId id) {
  const Task& task = state.tasks[id];
  return {task.priority, QueueOf(state, id), task.preemption.opted_out, task.preemption.originator, NeedOf(state, id)};
}

using VictimClassId = Id<struct VictimClassTag>;

// The allocations that could be stopped: ours, confirmed, not pinned, and not already ending.
class VictimIndex {
 public:
  // Both ignore a task that could not be.
  void Add(const State& state, TaskId id);
  void Remove(TaskId id);

  // Lowest priority first.
  [[nodiscard]] const absl::btree_map<VictimClass, VictimClassId>& classes() const { return ids_; }
  // The more recently added tend to be last.
  [[nodiscard]] const std::vector<TaskId>& MembersOf(VictimClassId id) const { return members_.Of(id); }
  [[nodiscard]] VictimClassId ClassOf(TaskId id) const { return members_.OwnerOf(id); }

 private:
  friend struct Reflection;

  Table<VictimClassId, VictimClass> classes_;
  absl::btree_map<VictimClass, VictimClassId> ids_;
  Membership<VictimClassId, TaskId> members_;
};

}  // namespace berth
