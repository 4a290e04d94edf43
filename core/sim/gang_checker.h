#pragma once

#include <map>
#include <string>

#include "core/model/state.h"
#include "core/sim/world.h"

namespace berth::sim {

struct Job {
  GangSpec spec;      // With what its shim has stored.
  GangStatus status;  // The last that was heard.
};

using Jobs = std::map<std::string, Job>;

// Before the world learns of the placement. Affinity and spread may be met by slots, so they are not checked.
void CheckPlacement(const World& world, const Jobs& jobs, const TaskSpec& ask, const std::string& node);

// For a gang that has just started: every required member has a node or a slot.
void CheckStartsWhole(const State& state, const Job& job);

// Once nothing is left to do: no room is held in part, twice, over capacity or for nobody, and no gang waits that
// plainly could start.
void CheckGangsAtRest(const World& world, const Jobs& jobs, const State& state);

}  // namespace berth::sim
