#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/model/effort.h"
#include "core/model/pauses.h"
#include "core/preemption/laws.h"
#include "core/preemption/victim_index.h"
#include "core/reservation/trial.h"

namespace berth {

// The allocations that one plan may stop, least important first.
class Suspects {
 public:
  struct Class {
    VictimClassId id;
    Warrant warrant;
    double queue_share = 0;
  };

  // All arguments must outlive this. `refused` are allocations that the shim has lately refused to stop, each with
  // the budget that it named.
  Suspects(const State& state, const VictimIndex& index, const Pauses& refused, Effort& effort,
           absl::FunctionRef<std::optional<Warrant>(const VictimClass&)> warrant_for);

  // Among equals, queues with a larger share come first.
  [[nodiscard]] const std::vector<Class>& classes() const { return classes_; }
  [[nodiscard]] const std::vector<TaskId>& MembersOf(const Class& each) const { return index_.MembersOf(each.id); }
  // Null if the task is no suspect.
  [[nodiscard]] const Warrant* WarrantOf(TaskId id) const;

  // These list the newest first among equals.
  [[nodiscard]] std::vector<TaskId> On(NodeId node) const;
  // The first few thousand that hold any of these resources.
  [[nodiscard]] std::vector<TaskId> Holding(const Resources& wanted) const;

  // Stops the suspect in the trial, unless it holds nothing that is wanted, or a guarantee or a budget protects it.
  bool TryToStop(Trial& trial, TaskId id, const Resources& wanted);
  // The same for one that is in the way whatever it holds.
  bool TryToRemove(Trial& trial, TaskId id) { return StopUnlessProtected(trial, id, RequestOf(state_, id)); }

  // How often a guarantee, a budget or the shim has protected a suspect.
  [[nodiscard]] uint64_t protections() const { return protections_; }
  // Whether a budget or the shim has protected a suspect so far.
  [[nodiscard]] bool met_budget() const { return met_budget_; }
  // From now on budgets protect nobody. Then nothing may be carried out; it only shows whether they are the obstacle.
  void IgnoreBudgets() { ignores_budgets_ = true; }
  // Stops the victims in the trial until a budget refuses one, or did when the shim tried. Empty if none does.
  [[nodiscard]] std::string FirstBudgetToRefuse(Trial& trial, const std::vector<TaskId>& victims) const;

 private:
  bool StopUnlessProtected(Trial& trial, TaskId id, const Resources& wanted);
  void Sort(std::vector<TaskId>& tasks) const;

  const State& state_;
  const VictimIndex& index_;
  const Pauses& refused_;
  Effort& effort_;
  std::vector<Class> classes_;
  Column<VictimClassId, uint32_t> positions_;  // In classes_, counted from 1.
  uint64_t protections_ = 0;
  bool met_budget_ = false;
  bool ignores_budgets_ = false;
};

}  // namespace berth
