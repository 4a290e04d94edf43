// Groups the declared nodes into domains and regions. Each Acquire is paired with one Release.
#pragma once

#include <string>
#include <vector>

#include "core/model/state.h"

namespace berth {

TopologyId AcquireTopology(State& state, const std::string& key);
void Release(State& state, TopologyId id);

// The nodes over which an ask with these constraints is spread. They have the spread's key, and all of `keys`.
RegionId AcquireRegion(State& state, const Spread& spread, const Constraints& constraints,
                       std::vector<std::string> keys);
void Release(State& state, RegionId id);

// For a declared node whose tasks are in no tally. Each returns whether a region has gained or lost a domain.
bool JoinTopologies(State& state, NodeId node);
bool LeaveTopologies(State& state, NodeId node);

}  // namespace berth
