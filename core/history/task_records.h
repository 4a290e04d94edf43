#pragma once

#include "absl/strings/string_view.h"
#include "core/model/state.h"

namespace berth {

// The parts of a task's row that the history follows. The rows that it names must still exist when it is recorded.
struct TaskFacts {
  TaskFacts() = default;  // Of a task that does not exist.
  explicit TaskFacts(const Task& task)
      : shape(task.shape),
        application(task.application),
        node(task.node),
        reserved_on(task.reserved_on),
        is_victim(task.disruption != 0) {}

  ShapeId shape;
  ApplicationId application;
  NodeId node;
  NodeId reserved_on;
  bool is_victim = false;
};

// Records the requests, allocations and reservations that came and went. `why` goes with those that went.
void RecordTaskChange(State& state, const Task& task, const TaskFacts& before, const TaskFacts& after,
                      absl::string_view why = "");

// Valid until the state changes.
[[nodiscard]] events::Subjects SubjectsOf(const State& state, const Task& task, const TaskFacts& facts);

}  // namespace berth
