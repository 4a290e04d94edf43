#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/replay/trace.h"

namespace berth::replay {

struct Outcome {
  struct OfQueue {
    std::vector<Nanos> waits;  // Of every ask, until it started, was given up or the trace ended.
    uint64_t started = 0;
    uint64_t evictions = 0;
    std::map<std::string, double> use;  // By resource: amount times nanoseconds.
  };

  std::map<std::string, OfQueue> queues;   // Leaves, by path. What no queue admits is under "".
  std::map<std::string, double> capacity;  // As `use`.
};

// Schedules the trace with the real engine and a shim that does at once what it is told. With a null `config`, it runs
// the configurations that were recorded.
[[nodiscard]] Outcome Rerun(const Trace& trace, const std::shared_ptr<const PartitionConfig>& config);

}  // namespace berth::replay
