#pragma once

#include "core/moves/move_state.h"

namespace berth {

// Acts on what the shim says about a migration.
void HeedReport(const MoveContext& context, const MigrationReport& report);

}  // namespace berth
