#pragma once

#include <string>

#include "core/moves/move_state.h"

namespace berth {

// Places each workload's ask in the room that is booked for it, once that is free and every rule allows it.
void ClaimBookings(const MoveContext& context, Ensemble& ensemble);

// Ends the workload's booking, and cancels the migration that it was for.
void GiveUpRoom(const MoveContext& context, Ensemble& ensemble, Workload& workload, std::string why);

}  // namespace berth
