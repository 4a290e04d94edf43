#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace berth::sim {

// Runs the real engine through the arrivals, ends, node changes, failed binds, evictions, reloads and reconnects that
// one seed chooses, comparing every placement with the reference scheduler's and checking every victim. Returns
// placements as "ask@node" and victims as "-victim". Throws a Violation.
std::vector<std::string> Simulate(uint64_t seed);

}  // namespace berth::sim
