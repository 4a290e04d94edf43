#pragma once

#include "core/model/decisions.h"
#include "core/model/state.h"

namespace berth {

// Adds to the decisions' events the records that need text: why asks wait, and why victims are stopped.
// The state must be the one that the decisions left.
void Narrate(const State& state, Decisions& decisions);

}  // namespace berth
