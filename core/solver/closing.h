#pragma once

#include <cstdint>

#include "core/solver/tree.h"

namespace berth::solver {

// Tidies the answer without lowering its value. Each workload moves to an option that it prefers, if it can alone, and
// flows go back to their current routes where those still serve.
class Closing {
 public:
  // `allowance` is the effort for moving workloads.
  void Start(const Assignment& feasible, int64_t allowance, Workspace& space, Effort& effort);
  // Returns whether it has ended.
  bool Run(Workspace& space, Tree& tree, Judge judge, Effort& effort);
  [[nodiscard]] const Assignment& result() const { return result_; }

 private:
  enum class Stage : uint8_t { kChoose, kMove, kReroute, kSwitchBack, kEnded };

  void ChooseNext(Workspace& space, Tree& tree, Effort& effort);
  void StartRerouting(Workspace& space, Effort& effort);
  void SwitchBack(Workspace& space, Effort& effort);

  Stage stage_ = Stage::kChoose;
  Assignment result_;
  int64_t allowance_ = 0;
  int32_t next_ = 0;
};

}  // namespace berth::solver
