#include "core/engine/task_changes.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/census/selections.h"
#include "core/census/shapes.h"
#include "core/census/tallies.h"
#include "core/engine/application_changes.h"
#include "core/engine/application_life.h"
#include "core/engine/disruptions.h"
#include "core/engine/node_changes.h"
#include "core/engine/slots.h"
#include "core/gang/domains.h"
#include "core/gang/rows.h"
#include "core/history/records.h"
#include "core/history/task_records.h"

namespace berth {
namespace {

// The pause after a failed placement doubles, so that a failure which repeats cannot keep the shim busy.
constexpr int kMostDoublings = 5;

// What a task's row refers to, kept so that it can be given up after the row has changed.
struct References {
  explicit References(const Task& task)
      : identity(task.identity),
        shape(task.shape),
        application(task.application),
        node(SeatOf(task)),
        group(task.group) {}

  void GiveUp(Books& books) const {
    if (identity) Release(books.state, identity);
    if (shape) Release(books.state, shape);
    SettleApplication(books, application);
    DropNodeIfUnused(books.state, node);
    if (group) Release(books.state, group);
  }

  IdentityId identity;
  ShapeId shape;
  ApplicationId application;
  NodeId node;
  GroupId group;
};

// For a task that is withdrawn, and has its node already.
void JoinGang(State& state, TaskId id, TaskSpec& spec, ApplicationId application, bool is_stale) {
  Task& task = state.tasks[id];
  const GroupId group = application && !spec.gang.empty()
                            ? AcquireGroup(state, spec.gang, state.applications[application].name, spec.group)
                            : GroupId{};
  if (std::exchange(task.group, group) != group || (group && is_stale)) {
    task.role = Role::kPlain;
    DropReservation(state, id);
  }
  if (task.role == Role::kLoose && !task.node) spec.shape = Confined(&state.gangs[GangOf(state, id)], spec.shape);
}

// For a task that is withdrawn.
void Rewrite(Books& books, TaskId id, TaskSpec& spec, ApplicationId application) {
  State& state = books.state;
  Task& task = state.tasks[id];
  const bool is_ask = spec.node.empty();
  // What an earlier stream was told counts for nothing until this one repeats it.
  const bool is_stale = std::exchange(task.snapshot, state.snapshot) != state.snapshot;
  if (is_stale) ForgetDisruption(books, id);
  if (is_stale || !is_ask) {
    DropReservation(state, id);
    task.node = is_ask ? NodeId{} : state.nodes.FindOrAdd(spec.node).first;
    task.phase = is_ask ? Phase::kWaiting : Phase::kAllocated;
  }
  if (!is_ask) books.retries.Cancel(id);
  if (is_stale || !is_ask) books.moves.detained.erase(id);
  SetEndTime(books, id, spec.end_time);
  if (spec.create_time != 0) task.create_time = spec.create_time;
  JoinGang(state, id, spec, application, is_stale);
  state.census.identity_tasks.Remove(id);
  task.identity = AcquireIdentity(state, spec.scope, spec.labels);
  task.shape = AcquireShape(state, spec.shape, spec.scope);
  state.census.identity_tasks.Add(task.identity, id);
  task.application = application;
  task.priority = spec.priority;
  task.preemption = spec.preemption;
  task.display_name = std::move(spec.name);
  task.node_owned = spec.node_owned;
  task.placeholder = spec.placeholder;
  task.mobility = task.group || !application ? nullptr : std::move(spec.mobility);
  if (spec.is_booking) task.role = Role::kBooking;
  state.application_tasks.Remove(id);
  if (application) state.application_tasks.Add(application, id);
  if (books.in_snapshot && !spec.reserved_node.empty())
    books.stored_reservations.push_back({spec.id, spec.reserved_node});
}

void CountPlacement(State& state, QueueId queue, Sum waited) {
  QueueCounters& counters = state.queues[queue].counters;
  counters.wait.Observe(Ratio(Clamp(waited), kSecond));
  ++counters.placements;
  ++state.counters.placements;
}

TaskId FindPlacement(const State& state, const std::string& ask, uint64_t attempt) {
  const TaskId id = state.tasks.Find(ask);
  return id && state.tasks[id].phase == Phase::kPlaced && state.tasks[id].attempt == attempt ? id : TaskId{};
}

}  // namespace

void UpsertTask(Books& books, TaskSpec spec) {
  State& state = books.state;
  if (!spec.shape) {
    const TaskId id = state.tasks.Find(spec.id);
    if (id && state.tasks[id].phase == Phase::kWaiting) ReleaseTask(books, id);
    return;
  }
  const auto [id, added] = state.tasks.FindOrAdd(spec.id);
  Task& task = state.tasks[id];
  if (spec.node.empty() && task.phase == Phase::kAllocated && task.snapshot == state.snapshot) {
    if (state.shapes[task.shape].spec->request == spec.shape->request) return;
    books.said.rejections.push_back({Rejection::Kind::kAsk, spec.id,
                                     absl::StrCat("it already runs on ", state.nodes[task.node].name,
                                                  " with other resources; send an allocation to resize it")});
    return;
  }
  // Found first, since that may recount the tasks that name it.
  const ApplicationId application = spec.application.empty() && !spec.node.empty()
                                        ? ApplicationId{}
                                        : ApplicationFor(books, spec.application, spec.scope);
  const References old(task);
  const TaskFacts before(task);
  if (added) {
    task.sequence = ++state.last_sequence;
    task.snapshot = state.snapshot;
    task.create_time = books.now;
  } else {
    books.Withdraw(id);
  }
  Rewrite(books, id, spec, application);
  books.Enter(id);
  RecordTaskChange(state, task, before, TaskFacts(task), "replaced by what the shim sent");
  SettleApplication(books, application);
  old.GiveUp(books);
}

void ReleaseTask(Books& books, TaskId id) {
  State& state = books.state;
  const Task& task = state.tasks[id];
  KeepRoomOf(books, id, books.now);
  const References old(task);
  RecordTaskChange(state, task, TaskFacts(task), {});
  if (const QueueId queue = QueueOf(state, id); queue && task.node && task.role != Role::kBooking) {
    ++state.queues[queue].counters.releases;
    ++state.counters.releases;
  }
  books.Withdraw(id);
  books.retries.Cancel(id);
  books.refused_victims.Cancel(id);
  books.moves.detained.erase(id);
  NoteGone(books, id);
  DropReservation(state, id);
  state.application_tasks.Remove(id);
  state.census.identity_tasks.Remove(id);
  state.tasks.Remove(id);
  old.GiveUp(books);
}

void PlaceAsk(Books& books, TaskId id, NodeId node, Role role) {
  State& state = books.state;
  const Task& task = state.tasks[id];
  const TaskFacts before(task);
  books.Edit(id, [&](Task& row) {
    DropReservation(state, id);
    row.node = node;
    row.role = role;
    row.phase = books.session.epoch == 0 ? Phase::kAllocated : Phase::kPlaced;
    row.attempt = ++state.last_attempt;
  });
  const Application& application = state.applications[task.application];
  if (role == Role::kRequired && !task.placeholder) ++state.groups[task.group].claimed;
  if (application.blocked_by) RecordBlock(state, task.application, std::nullopt);
  RecordTaskChange(state, task, before, TaskFacts(task));
  CountPlacement(state, application.queue, Sum{books.now} - task.create_time);
  DropNodeIfUnused(state, before.reserved_on);
  SettleApplication(books, task.application);
  books.said.placements.push_back({.ask = task.name,
                                   .node = state.nodes[node].name,
                                   .attempt = task.attempt,
                                   .application = application.name,
                                   .queue = state.queues[application.queue].name,
                                   .user = application.spec.user,
                                   .gang_start_time = task.group ? state.gangs[GangOf(state, id)].start_time : 0});
  books.NoteChange();
}

void ConfirmPlacement(Books& books, const Confirmation& confirmation) {
  State& state = books.state;
  const TaskId id = FindPlacement(state, confirmation.ask, confirmation.attempt);
  if (!id) return;
  // No sum changes, so this skips the recount of an edit.
  state.tasks[id].phase = Phase::kAllocated;
  --state.unconfirmed;
  if (state.tasks[id].role == Role::kRequired && --state.gangs[GangOf(state, id)].unconfirmed == 0) {
    books.gangs.changed.Insert(GangOf(state, id));
  }
  books.victims.Add(state, id);
}

void FailPlacement(Books& books, Failure failure) {
  const TaskId id = FindPlacement(books.state, failure.ask, failure.attempt);
  if (!id) return;
  const NodeId node = books.state.tasks[id].node;
  ++books.state.counters.failed_placements;
  if (const GangId gang = GangOf(books.state, id)) {
    // A binding that fails again and again must not keep its room for ever.
    Nanos& since = books.gangs.notes[gang].failing_since;
    if (books.state.tasks[id].failures == 0) since = books.now;
    KeepRoomOf(books, id, since);
  }
  books.Edit(id, [&](Task& task) {
    const TaskFacts before(task);
    task.node = {};
    task.phase = Phase::kWaiting;
    RecordTaskChange(books.state, task, before, TaskFacts(task), failure.reason);
    if (failure.outdated) return;
    books.retries.Pause(id, std::move(failure.reason), books.now + (kSecond << task.failures));
    if (task.failures < kMostDoublings) ++task.failures;
  });
  DropNodeIfUnused(books.state, node);
  SettleApplication(books, books.state.tasks[id].application);
}

void ResumeDueAsks(Books& books) {
  while (const TaskId id = books.retries.PopDue(books.now)) {
    books.Edit(id, [](Task& /*task*/) {});
    books.NoteChange();
  }
}

}  // namespace berth
