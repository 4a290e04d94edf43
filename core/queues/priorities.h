#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "core/config/config.h"

namespace berth {

// How a priority inside a queue looks from outside it.
constexpr int32_t CarryPriority(const QueuePolicy& policy, int32_t priority) {
  const int64_t carried = int64_t{policy.priority_offset} + (policy.priority_fence ? 0 : priority);
  return static_cast<int32_t>(
      std::clamp<int64_t>(carried, std::numeric_limits<int32_t>::min(), std::numeric_limits<int32_t>::max()));
}

}  // namespace berth
