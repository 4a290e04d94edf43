// Defragmentation: moves that make room for a waiting ask or gang. Room is made for one at a time.
#pragma once

#include "core/moves/move_state.h"

namespace berth {

// For an ask or an envoy in the backlog. Returns whether it has begun, by moves off some of `nodes`.
bool BeginClearing(const MoveContext& context, TaskId ask, const NodeSet& nodes);

// Hands the room over once the sources have gone, and gives up if they will not or if it is no longer needed.
void SettleClearing(const MoveContext& context);
// Moves that the shim has been told of go on.
void EndClearing(const MoveContext& context);

}  // namespace berth
