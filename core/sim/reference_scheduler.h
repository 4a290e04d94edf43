#pragma once

#include <map>
#include <string>

#include "core/sim/world.h"

// A plain, slow scheduler with the engine's ranking: it tries every ask on every node, every time.
namespace berth::sim {

// The next placement of an ask without a reservation, as "ask@node", or empty if nothing fits.
std::string NextPlacement(const World& world);

// What refuses a waiting ask, with the number of nodes for each cause. Empty if it fits.
std::map<Cause, uint32_t> CausesOf(const World& world, Recount& sums, const World::Work& ask);

// A priority in a leaf, as it looks from inside an ancestor.
int64_t PrioritySeenFrom(const World& world, const std::string& ancestor, const std::string& leaf, int64_t priority);

}  // namespace berth::sim
