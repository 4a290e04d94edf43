#pragma once

#include "core/model/state.h"

// Turns names into the ids of shared rows. Each Acquire is paired with one Release, and the last frees the row.
namespace berth {

Resources AcquireResources(State& state, const NamedAmounts& amounts);
void Release(State& state, const Resources& resources);

}  // namespace berth
