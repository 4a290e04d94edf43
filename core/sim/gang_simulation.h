#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace berth::sim {

// Runs the engine through one seed's gangs, plain asks, failures and reconnects, and then lets every job finish.
// Returns its placements, and its victims after a "-". Throws a std::exception that names the first broken invariant.
std::vector<std::string> SimulateGangs(uint64_t seed);

}  // namespace berth::sim
