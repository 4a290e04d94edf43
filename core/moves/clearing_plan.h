#pragma once

#include <optional>
#include <vector>

#include "core/moves/forms.h"
#include "core/moves/move_state.h"

namespace berth {

struct Relocation {
  TaskId source;
  NodeId to;
};

struct ClearingPlan {
  std::vector<Relocation> moves;
  std::vector<Arrival> arrivals;  // Where those for whom the room is made then fit.
};

// Moves after which the places fit together, within `domain` unless that is null. Every destination has its room now,
// and the budgets allow all the moves. Only `nodes` are cleared.
//
// For each place in turn it takes the fewest moves off one node. So it is exact for one place, unless the search gives
// up first.
[[nodiscard]] std::optional<ClearingPlan> PlanClearing(const MoveContext& context, const std::vector<Place>& places,
                                                       const NodeSet& nodes, const NodeSet* domain);

}  // namespace berth
