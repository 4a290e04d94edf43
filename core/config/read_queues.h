#pragma once

#include <cstddef>

#include "core/config/config.h"
#include "core/config/field.h"

namespace berth {

inline constexpr size_t kMaxConfiguredQueues = 50'000;
// Counts each inherited copy.
inline constexpr size_t kMaxPropertyBytes = size_t{64} << 20;

// What the partitions of one file have used of those limits.
struct QueueTally {
  size_t queues = 0;
  size_t property_bytes = 0;
};

// Reads and validates the `queues` and `limits` of a partition that fits the schema.
QueueConfig ReadQueues(const Field& partition, QueueTally& tally);

}  // namespace berth
