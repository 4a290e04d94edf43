#pragma once

#include <cstdint>

#include "core/solver/problem.h"

namespace berth {

// What a recommendation of 1 is worth.
inline constexpr int64_t kScoreUnit = 1'000'000'000;

struct InstanceSize {
  int32_t workloads = 0;  // At least 2.
  int32_t channels = 0;
  int32_t nodes = 0;
};

// Applications of up to ten workloads, for nodes at sites that a ring with chords joins. Limits are drawn tight and
// then widened just enough for one hidden assignment, so there is a solution. It has one network, with no bases or
// paths.
solver::Problem GenerateInstance(InstanceSize size, uint64_t seed);

}  // namespace berth
