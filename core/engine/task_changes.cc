#include "core/engine/task_changes.h"

#include <limits>

#include "absl/strings/str_cat.h"
#include "core/engine/application_changes.h"
#include "core/engine/node_changes.h"
#include "core/model/shared_rows.h"

namespace berth {
namespace {

// Gives up what a task's row referred to.
void ReleaseReferences(State& state, ShapeId shape, ApplicationId application, NodeId node) {
  Release(state, shape);
  DropApplicationIfUnused(state, application);
  DropNodeIfUnused(state, node);
}

// Sets what no count or order depends on.
void Describe(State& state, Task& task, TaskSpec& spec) {
  const IdentityId old_identity = std::exchange(task.identity, AcquireIdentity(state, spec.scope, spec.labels));
  if (old_identity) Release(state, old_identity);
  task.display_name = std::move(spec.name);
  task.node_owned = spec.node_owned;
  task.snapshot = state.snapshot;
}

TaskId FindPlacement(const State& state, const std::string& ask, uint64_t attempt) {
  const TaskId id = state.tasks.Find(ask);
  return id && state.tasks[id].phase == Phase::kPlaced && state.tasks[id].attempt == attempt ? id : TaskId{};
}

}  // namespace

void UpsertTask(Books& books, TaskSpec spec, Nanos now, std::vector<Rejection>& rejections) {
  State& state = books.state;
  if (!spec.shape) {
    const TaskId id = state.tasks.Find(spec.id);
    if (id && state.tasks[id].phase == Phase::kWaiting) ReleaseTask(books, id);
    return;
  }
  const auto [id, added] = state.tasks.FindOrAdd(spec.id);
  Task& task = state.tasks[id];
  const bool is_ask = spec.node.empty();
  // What an earlier stream was told counts for nothing until this one repeats it.
  const bool keeps_node = is_ask && task.node && task.snapshot == state.snapshot;
  if (keeps_node && task.phase == Phase::kAllocated) {
    if (state.shapes[task.shape].spec->request == spec.shape->request) return;
    rejections.push_back({Rejection::Kind::kAsk, spec.id,
                          absl::StrCat("it already runs on ", state.nodes[task.node].name,
                                       " with other resources; send an allocation to resize it")});
    return;
  }

  // Found first, since declaring an implicit application recounts the tasks that name it.
  const ApplicationId application = ApplicationFor(books, spec, now);
  if (added) {
    task.sequence = ++state.last_sequence;
    task.create_time = now;
  } else {
    books.Withdraw(id);
    state.application_tasks.Remove(id);
  }
  const ShapeId old_shape = std::exchange(task.shape, AcquireShape(state, spec.shape));
  const ApplicationId old_application = std::exchange(task.application, application);
  const NodeId old_node = task.node;
  if (!keeps_node) {
    task.node = is_ask ? NodeId{} : state.nodes.FindOrAdd(spec.node).first;
    task.phase = is_ask ? Phase::kWaiting : Phase::kAllocated;
  }
  if (!is_ask) books.retries.Cancel(id);
  if (spec.create_time != 0) task.create_time = spec.create_time;
  task.priority = spec.priority;
  Describe(state, task, spec);
  if (application) state.application_tasks.Add(application, id);
  books.Enter(id);
  if (!added) ReleaseReferences(state, old_shape, old_application, old_node);
}

void ReleaseTask(Books& books, TaskId id) {
  State& state = books.state;
  const Task& task = state.tasks[id];
  books.Withdraw(id);
  books.retries.Cancel(id);
  state.application_tasks.Remove(id);
  Release(state, task.identity);
  ReleaseReferences(state, task.shape, task.application, task.node);
  state.tasks.Remove(id);
}

Placement PlaceAsk(Books& books, TaskId id, NodeId node, Phase phase) {
  State& state = books.state;
  Task& task = state.tasks[id];
  books.Withdraw(id);
  task.node = node;
  task.phase = phase;
  task.attempt = ++state.last_attempt;
  books.Enter(id);
  const Application& application = state.applications[task.application];
  return {.ask = task.name,
          .node = state.nodes[node].name,
          .attempt = task.attempt,
          .application = application.name,
          .queue = state.queues[application.queue].name,
          .user = application.user};
}

void ConfirmPlacement(Books& books, const Confirmation& confirmation) {
  State& state = books.state;
  const TaskId id = FindPlacement(state, confirmation.ask, confirmation.attempt);
  if (!id) return;
  state.tasks[id].phase = Phase::kAllocated;
  --state.unconfirmed;
}

void FailPlacement(Books& books, Failure failure, Nanos now) {
  const TaskId id = FindPlacement(books.state, failure.ask, failure.attempt);
  if (!id) return;
  Task& task = books.state.tasks[id];
  books.Withdraw(id);
  DropNodeIfUnused(books.state, std::exchange(task.node, {}));
  task.phase = Phase::kWaiting;
  if (!failure.outdated) {
    if (task.failures < std::numeric_limits<uint8_t>::max()) ++task.failures;
    books.retries.Pause(id, std::move(failure.reason), task.failures, now);
  }
  books.Enter(id);
}

void ResumeDueAsks(Books& books, Nanos now) {
  while (const TaskId id = books.retries.FirstDue(now)) {
    books.Withdraw(id);
    books.retries.Cancel(id);
    books.Enter(id);
  }
}

}  // namespace berth
