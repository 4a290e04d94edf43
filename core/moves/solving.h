#pragma once

#include "core/moves/move_state.h"

namespace berth {

// Begins the searches that are due and carries on with those under way, until the effort is spent. An ensemble whose
// search ends gets its verdict and its targets, and is stirred.
void SolveEnsembles(const MoveContext& context);

}  // namespace berth
