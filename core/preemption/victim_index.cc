#include "core/preemption/victim_index.h"

namespace berth {

Need NeedOf(const State& state, TaskId id) {
  const Task& task = state.tasks[id];
  if (task.role == Role::kSlot && task.group == state.gangs[GangOf(state, id)].own) return Need::kSpareSlot;
  return task.role == Role::kSlot || task.role == Role::kRequired ? Need::kRequired : Need::kNone;
}

void VictimIndex::Add(const State& state, TaskId id) {
  const Task& task = state.tasks[id];
  if (task.phase != Phase::kAllocated || task.preemption.pinned || task.node_owned || task.end_time != 0 ||
      task.disruption != 0 || task.role == Role::kBooking || !QueueOf(state, id)) {
    return;
  }
  const VictimClass key = VictimClassOf(state, id);
  VictimClassId& class_id = ids_[key];
  if (!class_id) {
    class_id = classes_.Add();
    classes_[class_id] = key;
  }
  members_.Add(class_id, id);
}

void VictimIndex::Remove(TaskId id) {
  const VictimClassId class_id = members_.OwnerOf(id);
  if (!class_id) return;
  members_.Remove(id);
  if (!members_.Of(class_id).empty()) return;
  ids_.erase(classes_[class_id]);
  classes_.Remove(class_id);
}

}  // namespace berth
