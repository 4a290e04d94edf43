#pragma once

#include <cstdint>
#include <vector>

#include "core/solver/workspace.h"

namespace berth::solver {

// Draws workloads that are worth placing anew together, `seed` first: those on `wanted_host` (which may be none), then
// partners, rivals for links and for better hosts, and workloads on the same host, until there are about `size`.
std::vector<int32_t> DrawNeighbourhood(Workspace& space, int32_t seed, int32_t wanted_host, int32_t size,
                                       Effort& effort);

}  // namespace berth::solver
