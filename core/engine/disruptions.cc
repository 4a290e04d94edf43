#include "core/engine/disruptions.h"

#include "core/engine/slots.h"
#include "core/history/records.h"
#include "core/history/task_records.h"
#include "core/preemption/budgets.h"

namespace berth {
namespace {

// For the shim to report a victim as ending or refused.
constexpr Nanos kAnswerTime = 120 * kSecond;
// Past its end time, before a task counts as stuck.
constexpr Nanos kOverdueAfter = 30 * kSecond;
constexpr Nanos kRefusedPause = 30 * kSecond;

// A deadline that has passed means that the task is not leaving.
void ExpectBy(Books& books, TaskId id, Nanos deadline) {
  const bool leaving = deadline > books.now;
  if (leaving) {
    books.leaving.Set(id, deadline);
  } else if (books.state.tasks[id].leaving) {
    books.leaving.Cancel(id);
  }
  books.state.tasks[id].leaving = leaving;
}

void RecordSpared(State& state, const Task& victim, absl::string_view why) {
  events::Subjects subjects = SubjectsOf(state, victim, TaskFacts(victim));
  subjects.message = why;
  Record(state, {events::Type::kRequest, events::Change::kRemove, events::Detail::kPreempted}, subjects);
}

}  // namespace

void BeginDisruption(Books& books, Disruption about, TaskId preemptor, const std::vector<TaskId>& victims) {
  State& state = books.state;
  about.id = ++state.last_disruption;
  for (const TaskId id : victims) {
    // Or the gang would go on holding the quota that the victim is stopped for.
    if (const GangId gang = GangOf(state, id)) books.gangs.notes[gang].spare_given_up = true;
    if (state.tasks[id].role == Role::kSlot) {
      PreemptSlot(books, id);
      continue;
    }
    ++state.counters.victims;
    books.Edit(id, [&](Task& victim) {
      victim.disruption = about.id;
      ExpectBy(books, id, books.session.dry_run ? kNever : books.now + kAnswerTime);
      about.victims.push_back(victim.name);
    });
    if (const BudgetId budget = CheckBudgets(state, id).budget) state.budget_victims.Add(budget, id);
    if (preemptor) state.victims.Add(preemptor, id);
  }
  if (!about.victims.empty()) books.said.disruptions.push_back(std::move(about));
}

void FailDisruption(Books& books, const DisruptionFailure& failure) {
  const State& state = books.state;
  std::vector<TaskId> not_stopped;
  for (const auto& [deadline, id] : books.leaving.soonest_first()) {
    if (state.tasks[id].disruption == failure.disruption && state.tasks[id].end_time == 0) not_stopped.push_back(id);
  }
  for (const TaskId id : not_stopped) {
    books.Edit(id, [&](Task& /*victim*/) { ForgetDisruption(books, id); });
    const bool refused = state.tasks[id].name == failure.allocation;
    if (refused) books.refused_victims.Pause(id, failure.budget, books.now + kRefusedPause);
    RecordSpared(books.state, state.tasks[id],
                 refused ? "Not preempted: it was refused." : "Not preempted: the plan was dropped.");
  }
}

void AgeDisruptions(Books& books) {
  while (const TaskId id = books.leaving.PopDue(books.now)) {
    books.Edit(id, [&](Task& task) {
      task.leaving = false;
      if (task.end_time != 0) return;
      ForgetDisruption(books, id);
      RecordSpared(books.state, task, "Not preempted: the shim did not answer.");
      books.refused_victims.Pause(id, "", books.now + kRefusedPause);
    });
    books.NoteChange();
  }
  while (books.refused_victims.PopDue(books.now)) books.NoteChange();
}

void SetEndTime(Books& books, TaskId id, Nanos end_time) {
  Task& task = books.state.tasks[id];
  if (std::exchange(task.end_time, end_time) == end_time) return;
  if (end_time == 0) return ForgetDisruption(books, id);
  NoteVictimStopped(books.state, id);
  ExpectBy(books, id, Clamp(Sum{end_time} + kOverdueAfter));
}

void ForgetDisruption(Books& books, TaskId id) {
  Task& task = books.state.tasks[id];
  task.disruption = 0;
  task.moving = false;
  books.state.victims.Remove(id);
  books.state.budget_victims.Remove(id);
  if (task.end_time == 0) ExpectBy(books, id, 0);
}

void NoteGone(Books& books, TaskId id) {
  NoteVictimStopped(books.state, id);
  ForgetDisruption(books, id);
  ExpectBy(books, id, 0);
}

void DropReservation(State& state, TaskId id) {
  if (!std::exchange(state.tasks[id].reserved_on, {})) return;
  while (!state.victims.Of(id).empty()) state.victims.Remove(state.victims.Of(id).back());
}

}  // namespace berth
