#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/effort.h"
#include "core/model/node_set.h"
#include "core/model/state.h"
#include "core/preemption/suspects.h"

namespace berth {

// Proven by trial: once these victims and whatever is already leaving are gone, the ask passes every rule on the node,
// and it would not if any one victim stayed.
struct Plan {
  NodeId node;
  std::vector<TaskId> victims;  // Least important first. There may be none.
};

// Where to look for room.
struct Candidates {
  const NodeSet& eligible;
  NodeId with_room;                          // The best node that already has room, if only a quota is in the way.
  const std::vector<NodeId>& being_vacated;  // Where more is leaving than is reserved.
};

// The plan whose most important victim is least important; among those, the one with the fewest victims, and then the
// newest. On a large cluster it compares only the first few dozen such nodes. Leaves the state as it was.
[[nodiscard]] std::optional<Plan> PlanPreemption(State& state, TaskId ask, const Candidates& candidates,
                                                 Suspects& suspects, Effort& effort);

}  // namespace berth
