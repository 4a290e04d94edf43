// What was asked of one partition, apart from what was decided, so that it can be scheduled again in another way.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "core/journal/entries.h"

namespace berth::replay {

// A task, together with those that replaced it after it was evicted.
struct Job {
  TaskSpec spec;  // With a node if it was running when it was first seen.
  Nanos arrival = 0;
  Nanos duration = kNever;  // Known only if it was seen to run to its end.
  Nanos gone_at = kNever;   // When it was given up, if it never ran to its end.
  bool returns = true;      // After an eviction.
};

// What changed at one time.
struct Step {
  Nanos time = 0;
  std::optional<journal::Configured> configuration;
  bool deciding = true;  // From now on.
  // Has no tasks, and removes no applications: their jobs may take longer than they did. A gang's id is never reused.
  Batch batch;
  size_t arrived_jobs = 0;  // So far.
};

struct Trace {
  PartitionOptions options;
  std::deque<Job> jobs;  // In the order of their arrival.
  std::deque<Step> steps;
  Nanos end = 0;

  // What really happened.
  uint64_t started = 0;
  uint64_t evictions = 0;
  Nanos mean_grace = 0;  // From an eviction to the victim's end.
};

}  // namespace berth::replay
