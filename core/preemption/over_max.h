#pragma once

#include <optional>
#include <vector>

#include "core/model/state.h"
#include "core/preemption/suspects.h"

// Brings a queue down towards a maximum that it exceeds, which is done only where the configuration asks for it.
namespace berth {

// By how much the queue is over its maximum, not counting what is leaving. Empty if it is not.
[[nodiscard]] Resources OverMax(const State& state, QueueId queue);

// The right to stop a class for the queue's sake.
[[nodiscard]] std::optional<Warrant> OverMaxWarrant(const State& state, QueueId queue, const VictimClass& victims);

// The least important suspects that add up to no more than the excess. Leaves the state as it was.
[[nodiscard]] std::vector<TaskId> PlanShedding(State& state, QueueId queue, Suspects& suspects);

}  // namespace berth
