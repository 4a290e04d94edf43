#pragma once

#include "core/moves/copies.h"
#include "core/moves/move_state.h"

namespace berth {

// The migration of a running workload to its target, with the reason for it.
[[nodiscard]] Migration FindMotive(const MoveContext& context, const Ensemble& ensemble, const Workload& workload,
                                   const Copies& copies);

}  // namespace berth
