#pragma once

#include <cstdint>
#include <vector>

#include "core/solver/tree.h"

namespace berth::solver {

// Works towards a feasible assignment, in rounds. The first places all that is left out, greedily. Later ones make room
// for one such workload or, when all are placed, move one that the Judge names.
class Repair {
 public:
  // From the layout.
  void Start(const Workspace& space, Effort& effort);
  // Puts its own assignment back, after other work on the layout.
  void Resume(Workspace& space, Effort& effort) const { space.layout.Load(current_, effort); }
  // Returns whether a round has ended. The layout then holds what it came to.
  bool RunRound(Workspace& space, Tree& tree, Judge judge, Effort& effort);

  // With the fewest workloads left out, and then the fewest faults.
  [[nodiscard]] const Assignment& nearest() const { return nearest_; }
  // Rounds since it came nearer.
  [[nodiscard]] int64_t idle_rounds() const { return idle_rounds_; }

 private:
  enum class Stage : uint8_t { kPlan, kProbe, kSearch };

  void Plan(Workspace& space, Tree& tree, Effort& effort);
  Round Construct(Workspace& space, Effort& effort);
  Round MakeRoom(Workspace& space, Effort& effort);
  void AllowLeavingOut(Round& round) const;
  void ChooseCulprit(Workspace& space, Effort& effort);
  void Probe(Workspace& space, Tree& tree, Judge judge, Effort& effort);
  Round MoveCulprit(Workspace& space, int32_t cure, Effort& effort) const;
  void Conclude(Workspace& space, const Tree& tree, Effort& effort);

  Stage stage_ = Stage::kPlan;
  Assignment current_;
  Assignment nearest_;
  std::vector<int64_t> weights_;  // By workload. They grow while it is left out, until it displaces others.
  int64_t rounds_ = 0;
  int64_t idle_rounds_ = 0;
  int32_t culprit_ = kNone;
  std::vector<int32_t> probes_;  // The culprit's options to ask the Judge about, last first.
};

}  // namespace berth::solver
