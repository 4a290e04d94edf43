#pragma once

#include <vector>

#include "core/model/state.h"

namespace berth {

// Tries what would happen if some allocations were stopped. It changes the state's own sums, so that every rule that
// reads them holds in a trial as it does in real placement, and it undoes all of that when it ends.
// A NodeFinder that is told of a node during a trial must be told again after it.
class Trial {
 public:
  explicit Trial(State& state) : state_(state) {}
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial();

  // Counts the allocation, which must not be leaving, as leaving, and spends one of the budget if there is one.
  void Stop(TaskId id, BudgetId budget);
  // Undoes one Stop.
  void Spare(TaskId id);

  // In the order in which they were stopped.
  [[nodiscard]] const std::vector<TaskId>& stopped() const { return stopped_; }

 private:
  void Undo(TaskId id);

  State& state_;
  std::vector<TaskId> stopped_;
};

}  // namespace berth
