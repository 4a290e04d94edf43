// Kept for the metrics. No decision reads them.
#pragma once

#include <cstdint>
#include <map>

#include "common/histogram.h"
#include "core/model/refusal.h"

namespace berth {

// Of a leaf, since it was created.
struct QueueCounters {
  uint64_t placements = 0;
  uint64_t releases = 0;
  uint64_t completed_applications = 0;
  Histogram wait;  // From an ask's creation to its placement.
};

struct PartitionCounters {
  uint64_t placements = 0;
  uint64_t failed_placements = 0;
  uint64_t releases = 0;
  uint64_t victims = 0;
  uint64_t solves = 0;
  uint64_t started_migrations = 0;
  uint64_t done_migrations = 0;
  uint64_t undone_migrations = 0;
  uint64_t submitted_applications = 0;
  uint64_t accepted_applications = 0;
  uint64_t rejected_applications = 0;
  std::map<Rule, uint64_t> refusals;  // Asks told of a new cause that has this rule.
};

}  // namespace berth
