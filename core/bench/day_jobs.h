#pragma once

#include <cstdint>
#include <vector>

#include "core/bench/played_cluster.h"

namespace berth {

inline constexpr Nanos kDay = 86'400 * kSecond;
inline constexpr int kDayQueues = 8;

struct DayJob {
  Nanos time = 0;      // Since midnight.
  Nanos duration = 0;  // From when its last pod is first placed.
  int queue = 0;
  Job job;
};

// A day's Spark jobs, training jobs and services for `MixedNodes(nodes, 5)`, in order of time. They ask for about 85%
// of its CPUs and GPUs, and for more than it has in the afternoon. The first queues ask for the most.
std::vector<DayJob> GenerateDay(int nodes, uint32_t seed);

}  // namespace berth
