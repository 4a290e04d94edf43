#pragma once

#include <string>

#include "core/model/state.h"

namespace berth {

// A task that has a node: ours, or a foreign one.
std::string AllocationJson(const State& state, TaskId id);

// A task that waits. The refusals, if any, become its allocationLog, dated `now`.
std::string AskJson(const State& state, TaskId id, const Refusals& refusals, uint32_t times, Nanos now);

}  // namespace berth
