#pragma once

#include "core/model/effort.h"
#include "core/model/state.h"
#include "core/preemption/laws.h"

namespace berth {

// The least important waiting ask that the asker outranks, and whose reserved room is enough for it. None if there is
// none. Leaves the state as it was.
[[nodiscard]] TaskId FindReservationToTake(State& state, const Asker& asker, TaskId ask, Effort& effort);

}  // namespace berth
