// Moves of work that is no workload: something else replaces it when it is stopped.
#pragma once

#include <string>

#include "core/moves/move_state.h"

namespace berth {

// Why the allocation may never be moved. Empty if it may.
[[nodiscard]] absl::string_view CheckMobility(const State& state, TaskId id);
// It may be moved, and nothing else is happening to it.
[[nodiscard]] bool IsFreeToMove(const Books& books, TaskId id);

// Books the destination. The move is sent with the next SettleOrdinaryMoves that the limit allows.
void PlanOrdinaryMove(const MoveContext& context, TaskId source, Migration about);

// Moves the allocation if its node no longer meets its rules, and another does.
void MoveIfMisplaced(const MoveContext& context, TaskId id);
// Begins the requested moves that can begin, and tells the others why not.
void TryRequests(const MoveContext& context);

// Sends the planned moves, hands their room to the replacements, and cancels those whose room is lost.
void SettleOrdinaryMoves(const MoveContext& context);

}  // namespace berth
