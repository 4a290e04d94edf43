#pragma once

#include <string>

#include "core/model/decisions.h"
#include "core/sim/world.h"

namespace berth::sim {

// Whether the ask passes every rule on the node, beside the reservations of others.
bool FitsOn(World world, const std::string& ask, const std::string& node, When when);

// Before the world learns of it: the victims may be stopped under the laws and the budget, they make room on the node,
// and none could be spared. Throws a Violation.
void CheckDisruption(const World& world, const Disruption& disruption, const std::string& node);

}  // namespace berth::sim
