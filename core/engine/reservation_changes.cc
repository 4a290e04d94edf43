#include "core/engine/reservation_changes.h"

#include <algorithm>

#include "core/engine/application_life.h"
#include "core/engine/disruptions.h"
#include "core/engine/node_changes.h"
#include "core/engine/task_changes.h"
#include "core/gang/rehearsal.h"
#include "core/history/task_records.h"
#include "core/reservation/reservation.h"

namespace berth {
namespace {

constexpr uint64_t kEffortPerReview = 40;

Prospect ProspectOf(Books& books, TaskId ask, NodeId node) {
  if (books.HoldOn(ask) || books.state.tasks[ask].role == Role::kHeld) return Prospect::kNone;
  // It was made before the starving gang's hold, or by an ask that may pass that.
  Effort uncounted(0);
  Lift lift(books.SceneFor(uncounted));
  lift.AddHoldOf(books.gangs.starving);
  return ProspectOn(books.state, ask, node);
}

}  // namespace

void CancelReservation(Books& books, TaskId ask) {
  State& state = books.state;
  const NodeId node = state.tasks[ask].reserved_on;
  books.Edit(ask, [&](Task& task) {
    const TaskFacts before(task);
    DropReservation(state, ask);
    RecordTaskChange(state, task, before, TaskFacts(task), "the room is no longer to be expected");
  });
  DropNodeIfUnused(state, node);
  SettleApplication(books, state.tasks[ask].application);
  books.said.reservations.push_back({state.tasks[ask].name, ""});
  books.NoteChange();
}

void Reserve(Books& books, TaskId ask, NodeId node) {
  State& state = books.state;
  books.Edit(ask, [&](Task& task) {
    const TaskFacts before(task);
    task.reserved_on = node;
    RecordTaskChange(state, task, before, TaskFacts(task));
  });
  SettleApplication(books, state.tasks[ask].application);
  books.said.reservations.push_back({state.tasks[ask].name, state.nodes[node].name});
  books.NoteChange();
}

void RestoreReservations(Books& books) {
  const State& state = books.state;
  std::vector<Reservation> stored = std::exchange(books.stored_reservations, {});
  std::erase_if(stored, [&](const Reservation& each) { return !state.tasks.Find(each.ask); });
  std::ranges::stable_sort(stored, std::ranges::greater(),
                           [&](const Reservation& each) { return state.tasks[state.tasks.Find(each.ask)].priority; });
  for (const Reservation& each : stored) {
    const TaskId ask = state.tasks.Find(each.ask);
    const NodeId node = state.nodes.Find(each.node);
    if (state.tasks[ask].node || state.tasks[ask].reserved_on) continue;
    if (node && ProspectOf(books, ask, node) != Prospect::kNone) {
      Reserve(books, ask, node);
    } else {
      books.said.reservations.push_back({each.ask, ""});
    }
  }
}

void ReviewReservations(Books& books, Effort& effort) {
  const State& state = books.state;
  if (std::exchange(books.all_reservations_doubted, false)) {
    for (const TaskId ask : state.reserved.ids()) books.doubted_reservations.Insert(ask);
  }
  std::vector<TaskId> asks = books.doubted_reservations.ids();
  std::ranges::sort(
      asks, {}, [&](TaskId ask) { return std::pair(-int64_t{state.tasks[ask].priority}, state.tasks[ask].sequence); });
  effort.Spend(kEffortPerReview * asks.size());
  // The least important give way first, since ending one reservation may save another.
  for (auto ask = asks.rbegin(); ask != asks.rend(); ++ask) {
    if (ProspectOf(books, *ask, state.tasks[*ask].reserved_on) == Prospect::kNone) CancelReservation(books, *ask);
  }
  for (const TaskId ask : asks) {
    const NodeId node = state.tasks[ask].reserved_on;
    if (!node) continue;
    if (ProspectOf(books, ask, node) != Prospect::kNow) {
      books.doubted_reservations.Erase(ask);
    } else if (books.MayPlace()) {
      PlaceAsk(books, ask, node);
    }
  }
}

}  // namespace berth
