#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "core/model/inputs.h"
#include "core/sim/plain_rules.h"

namespace berth::sim {

// The simulated cluster as its shim knows it. It learns only from the engine's decisions, never from its state.
// Creation times are distinct, so that the order of arrival never decides.
struct World {
  struct Work {
    TaskSpec spec;         // With a node once it is placed.
    uint64_t attempt = 0;  // Set while a placement awaits its answer.
    int failures = 0;
    Nanos paused_until = 0;
  };

  std::map<std::string, NodeSpec> nodes;
  std::map<std::string, ApplicationSpec> applications;
  std::map<std::string, Work> tasks;
  Nanos now = 1000 * kSecond;
};

// Sums made afresh from the world's tasks.
struct Recount {
  explicit Recount(const World& world);

  Amounts capacity;
  std::map<std::string, Amounts> node_used;
  std::map<std::string, int64_t> node_tasks;
  std::map<std::string, Amounts> queue_used;  // By path.
  std::map<std::string, Amounts> queue_pending;
  uint32_t unconfirmed = 0;
};

}  // namespace berth::sim
