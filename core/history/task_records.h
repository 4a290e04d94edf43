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
        is_victim(task.is_victim()) {}

  ShapeId shape;
  ApplicationId application;
  NodeId node;
  NodeId reserved_on;
  bool is_victim = false;
};

// Records the requests, allocations and reservations that came and went. `why` goes with those that went.
void RecordTaskChange(State& state, const Task& task, const TaskFacts& before, const TaskFacts& after,
                      absl::string_view why = "");

// What happened to a slot or to the whole gang, by way of one of its tasks.
void RecordForGang(State& state, TaskId id, events::Change change, events::Detail detail,
                   absl::string_view message = "");

// Valid until the state changes.
[[nodiscard]] events::Subjects SubjectsOf(const State& state, const Task& task, const TaskFacts& facts);

}  // namespace berth
