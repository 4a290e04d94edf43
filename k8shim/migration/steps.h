#pragma once

#include "k8shim/migration/move.h"

namespace berth::k8shim::migration {

// Takes the next step of the move's phase.
void TakeStep(Move& move);

}  // namespace berth::k8shim::migration
