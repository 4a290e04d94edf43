#pragma once

#include "core/moves/move_state.h"

namespace berth {

// Carries on with `context.moves.sweep` until the effort is spent, and resets it at its end. It moves the work that is
// misplaced, and then, if `is_quiet`, makes room for the first waiting ask or gang that moves can help.
void CarryOnSweep(const MoveContext& context, bool is_quiet);

}  // namespace berth
