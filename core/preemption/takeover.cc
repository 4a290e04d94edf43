#include "core/preemption/takeover.h"

#include "core/queues/charges.h"
#include "core/reservation/reservation.h"

namespace berth {
namespace {

constexpr uint64_t kEffortPerRival = 40;

}  // namespace

TaskId FindReservationToTake(State& state, const Asker& asker, TaskId ask, Effort& effort) {
  const Task& task = state.tasks[ask];
  TaskId best;
  Importance lowest;
  effort.Spend(state.reserved.size());
  for (const TaskId id : state.reserved.ids()) {
    const Task& rival = state.tasks[id];
    if (rival.preemption.pinned || (rival.priority >= task.priority && !task.preemption.pinned)) continue;
    effort.Spend(kEffortPerRival);
    const std::optional<Warrant> warrant = asker.WarrantFor(VictimClassOf(state, id));
    if (!warrant || (best && warrant->importance >= lowest) ||
        !KeepsGuarantees(state, id, warrant->guarded_below, RequestOf(state, ask))) {
      continue;
    }
    ChargeReservation(state, id, -1);
    const Prospect prospect = ProspectOn(state, ask, rival.reserved_on);
    ChargeReservation(state, id, 1);
    if (prospect == Prospect::kNone) continue;
    best = id;
    lowest = warrant->importance;
  }
  return best;
}

}  // namespace berth
