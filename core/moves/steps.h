#pragma once

#include "core/moves/move_state.h"

namespace berth {

// Books room for the workloads that run nowhere, and begins the migrations of those that run off their targets, as far
// as that overfills no node. Says in `waits_for` what holds up the rest.
void TakeSteps(const MoveContext& context, Ensemble& ensemble);

}  // namespace berth
