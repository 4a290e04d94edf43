#pragma once

#include <cstdint>
#include <memory>

#include "core/solver/annealing.h"
#include "core/solver/closing.h"
#include "core/solver/diagnosis.h"
#include "core/solver/opening.h"
#include "core/solver/repair.h"
#include "core/solver/shortage.h"
#include "core/solver/tree.h"

namespace berth::solver {

// Decides which stage of the search runs next, and for how long. Every workload has an option.
class Strategy {
 public:
  Strategy(const std::shared_ptr<const Instance>& instance, int64_t budget);

  // Does one stage's work until that ends or the effort does. Returns whether there is a solution.
  bool Step(Judge judge, Effort& effort);
  [[nodiscard]] const Solution& solution() const { return solution_; }

 private:
  enum class Stage : uint8_t { kOpen, kConstruct, kCount, kRepair, kProve, kAnneal, kClose, kDiagnose, kEnded };

  void RunStage(Judge judge, Effort& effort);
  void AfterRepairRound(Effort& effort);
  void Adopt(const Assignment& feasible, Effort& effort);
  void StartProof(int64_t allowance, bool last, Effort& effort);
  void StartLastProof(Effort& effort);
  void AfterProof(Effort& effort);
  void Finish(Effort& effort);
  void Answer(const Assignment& feasible);
  [[nodiscard]] bool RepairStalled() const;
  [[nodiscard]] int64_t BriefProof() const;

  Workspace space_;
  Tree tree_;
  bool small_;  // Whether a proof may have the whole budget.
  int64_t budget_;
  int64_t spent_ = 0;
  Stage stage_ = Stage::kOpen;

  Opening opening_;
  Repair repair_;
  Shortage shortage_;
  Annealing annealing_;
  Closing closing_;
  Diagnosis diagnosis_;

  int64_t proof_ends_ = 0;  // In effort spent.
  bool last_proof_ = false;
  bool tried_refuting_ = false;
  bool has_best_ = false;
  Assignment best_;
  Solution solution_;
};

}  // namespace berth::solver
