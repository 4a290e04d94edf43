#pragma once

#include "core/moves/move_state.h"

namespace berth {

// Brings an ensemble's bookings, claims and routes up to date with its tasks, takes the steps of its plan that can be
// taken now, and tells the shim what has changed.
void SettleEnsemble(const MoveContext& context, Ensemble& ensemble);

}  // namespace berth
