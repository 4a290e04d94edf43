#pragma once

#include <cstdint>

#include "core/solver/workspace.h"

namespace berth::solver {

// Starts from what runs: puts workloads on their current hosts and routes their flows. A workload that no longer fits
// or cannot be reached is left out.
class Opening {
 public:
  explicit Opening(int64_t router_patience) : router_patience_(router_patience) {}

  // Returns whether the layout is ready.
  bool Run(Workspace& space, Judge judge, Effort& effort);

 private:
  int64_t router_patience_;
  int32_t next_ = 0;
  bool routing_ = false;
};

// Starts the workspace's router on every flow that lacks a route.
void StartRoutingAll(Workspace& space, int64_t patience, Effort& effort);

}  // namespace berth::solver
