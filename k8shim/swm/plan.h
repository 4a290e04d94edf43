#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "k8shim/swm/graph.h"

namespace berth::k8shim::swm {

// As in berth.v1.
struct Plan {
  enum class State : uint8_t { kUnsolved, kApplying, kApplied };
  struct Workload {
    std::string node;
    std::string current_node;
    bool startable = false;
  };
  struct Flow {
    Route route;
    int64_t delay = 0;
    bool served = false;
  };

  std::string version;
  State state = State::kUnsolved;
  bool exact = false;
  double score = 0;
  std::map<std::string, Workload> workloads;
  std::map<std::string, Flow> flows;
  std::string message;
  std::string refused_workload;
  std::string refused_flow;
  int64_t solve_time = 0;
};

}  // namespace berth::k8shim::swm
