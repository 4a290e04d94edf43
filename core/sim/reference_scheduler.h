#pragma once

#include <map>
#include <string>

#include "core/placement/node_order.h"
#include "core/sim/world.h"

// A plain, slow scheduler with the engine's ranking: it tries every ask on every node, every time.
namespace berth::sim {

// The next placement, as "ask@node", or empty if nothing fits.
std::string NextPlacement(const World& world, const NodeOrder& order);

// What refuses a waiting ask, with the number of nodes for each cause. Empty if it fits.
std::map<Cause, uint32_t> CausesOf(const World& world, Recount& sums, const World::Work& ask);

}  // namespace berth::sim
