#pragma once

#include <cstdint>

#include "core/solver/tree.h"

namespace berth::solver {

// Improves a feasible assignment by placing neighbourhoods anew. A round may give up some value, to get out of a local
// optimum; how much falls to nothing over a cycle of rounds.
class Annealing {
 public:
  void Start(const Assignment& feasible, Workspace& space, Effort& effort);
  // Returns whether a round has ended.
  bool RunRound(Workspace& space, Tree& tree, Judge judge, Effort& effort);

  [[nodiscard]] const Assignment& best() const { return best_; }
  // Whether the last cycles have gained nothing of note.
  [[nodiscard]] bool Stalled() const;

 private:
  void StartCycle(Workspace& space, Effort& effort);
  Round Plan(Workspace& space, Effort& effort) const;
  [[nodiscard]] int64_t LeftOfCycle() const;  // In 1,024ths.
  int64_t DrawSacrifice(Random& random) const;
  void Conclude(Workspace& space, const Tree& tree, Effort& effort);

  Assignment best_;
  Assignment current_;
  bool searching_ = false;
  int64_t scale_ = 0;  // What a typical workload lacks of its best value.
  int32_t cycle_ = 0;
  int64_t rounds_ = 0;  // In this cycle.
  int64_t spent_before_cycle_ = 0;
  int64_t spent_ = 0;

  // At the last gain of note.
  int64_t noted_value_ = 0;
  int32_t noted_cycle_ = 0;
  int64_t noted_spent_ = 0;
};

}  // namespace berth::solver
