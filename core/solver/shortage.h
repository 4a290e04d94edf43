#pragma once

#include <cstdint>
#include <vector>

#include "core/solver/instance.h"

namespace berth::solver {

// Proves by counting that there is too little room. For each workload it takes those that are confined to that one's
// hosts, and compares what they need with what the hosts have: in sum, and in slots of that workload's size.
class Shortage {
 public:
  // Returns whether it has ended.
  bool Run(const Instance& instance, Effort& effort);
  [[nodiscard]] bool proven() const { return proven_; }

 private:
  void Examine(const Instance& instance, int32_t workload, Effort& effort);

  std::vector<std::vector<uint64_t>> host_sets_;  // By workload, as bits.
  int32_t next_ = 0;
  bool proven_ = false;
};

}  // namespace berth::solver
