#include "core/history/task_records.h"

#include "absl/container/inlined_vector.h"

namespace berth {
namespace {

using enum events::Type;
using events::Change;
using events::Detail;
using Kinds = absl::InlinedVector<events::Kind, 6>;

// Which parts of one side of a change the other side lacks.
struct Parts {
  bool request = false;
  bool allocation = false;
  bool reservation = false;
};

Parts PartsOnlyIn(const State& state, const TaskFacts& side, const TaskFacts& other) {
  const bool same_work =
      side.shape && other.shape && side.application == other.application &&
      (side.shape == other.shape || state.shapes[side.shape].request == state.shapes[other.shape].request);
  return {side.application && !same_work, side.node && !(same_work && side.node == other.node),
          side.reserved_on && !(same_work && side.reserved_on == other.reserved_on)};
}

void AddAllocation(Change change, Detail detail, const events::Subjects& subjects, Kinds& kinds) {
  if (!subjects.application.empty()) kinds.push_back({kApplication, change, detail});
  kinds.push_back({kNode, change, Detail::kNodeAllocation});
  if (!subjects.user.empty()) kinds.push_back({kUserGroup, change, Detail::kUserUsage});
  if (!subjects.group.empty()) kinds.push_back({kUserGroup, change, Detail::kGroupUsage});
}

}  // namespace

events::Subjects SubjectsOf(const State& state, const Task& task, const TaskFacts& facts) {
  events::Subjects subjects{
      .task = task.name, .pod = task.display_name, .scope = state.identities[task.identity].scope};
  if (const NodeId node = facts.node ? facts.node : facts.reserved_on) subjects.node = state.nodes[node].name;
  if (!facts.application) return subjects;
  const Application& application = state.applications[facts.application];
  subjects.application = application.name;
  if (!application.queue) return subjects;
  subjects.queue = state.queues[application.queue].name;
  subjects.user = application.spec.user;
  subjects.group = application.group;
  return subjects;
}

void RecordForGang(State& state, TaskId id, Change change, Detail detail, absl::string_view message) {
  if (!state.recording) return;
  const Task& task = state.tasks[id];
  events::Subjects subjects = SubjectsOf(state, task, TaskFacts(task));
  subjects.message = message;
  state.events.Add({kApplication, change, detail}, subjects, state.shapes[task.shape].spec->request);
}

void RecordTaskChange(State& state, const Task& task, const TaskFacts& before, const TaskFacts& after,
                      absl::string_view why) {
  if (!state.recording) return;
  if (const Parts gone = PartsOnlyIn(state, before, after); gone.request || gone.allocation || gone.reservation) {
    events::Subjects subjects = SubjectsOf(state, task, before);
    subjects.message = why;
    Kinds kinds;
    if (gone.reservation) kinds.push_back({kNode, Change::kRemove, Detail::kNodeReservation});
    if (gone.allocation)
      AddAllocation(Change::kRemove, before.is_victim ? Detail::kPreempted : Detail::kReleased, subjects, kinds);
    if (gone.request) kinds.push_back({kApplication, Change::kRemove, Detail::kRequestCancel});
    state.events.Add(kinds, subjects, state.shapes[before.shape].spec->request);
  }
  if (const Parts come = PartsOnlyIn(state, after, before); come.request || come.allocation || come.reservation) {
    const events::Subjects subjects = SubjectsOf(state, task, after);
    Kinds kinds;
    if (come.request) kinds.push_back({kApplication, Change::kAdd, Detail::kRequest});
    if (come.allocation) AddAllocation(Change::kAdd, Detail::kAllocation, subjects, kinds);
    if (come.reservation) kinds.push_back({kNode, Change::kAdd, Detail::kNodeReservation});
    state.events.Add(kinds, subjects, state.shapes[after.shape].spec->request);
  }
}

}  // namespace berth
