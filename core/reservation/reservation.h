#pragma once

#include <cstdint>

#include "core/model/refusal.h"
#include "core/model/state.h"

// A reservation gives a waiting ask first claim on a node's room, and on its quotas', as tasks that are ending free it.
// It lasts while that room is still to be expected, so it ends when they are gone or overdue.
namespace berth {

enum class Prospect : uint8_t { kNone, kEventually, kNow };

// When a waiting ask, whose application is in a queue, passes every rule on the node. Its own reservation does not
// count against it. Leaves the state as it was.
[[nodiscard]] Prospect ProspectOn(State& state, TaskId ask, NodeId node);

// Whether a reservation for the ask, with these victims gone, would leave one of the others without prospect. Leaves
// the state as it was.
[[nodiscard]] bool WouldVoid(State& state, TaskId ask, NodeId node, const std::vector<TaskId>& victims,
                             const std::vector<TaskId>& others);

// Why an ask, or a gang's envoy, waits for room that is reserved on the node.
[[nodiscard]] Refusal ExplainReservation(const State& state, TaskId ask, NodeId node);

}  // namespace berth
