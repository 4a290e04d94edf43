#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/engine/dispatcher.h"
#include "core/engine/reporter.h"
#include "core/engine/retries.h"
#include "core/model/state.h"

namespace berth {

// The state together with all that is derived from it, and the steps that keep them in agreement.
// To change a task, take it out with Withdraw, edit its row, and Enter it again.
class Books {
 public:
  explicit Books(NodeOrder order);

  // Counts the task on its node and in its queues, or puts it in the backlog.
  void Enter(TaskId id);
  void Withdraw(TaskId id);

  // Why a waiting ask is kept out of the backlog, if it is.
  [[nodiscard]] std::optional<Refusal> HoldOn(TaskId id) const;
  // Reports the held asks that have been entered since the last call.
  void ReportHeld(Effort& effort, std::vector<Waiting>& out);
  [[nodiscard]] bool HasHeldToReport() const { return !untold_held_.empty(); }

  State state;
  Dispatcher dispatcher;
  Reporter reporter;
  Retries retries;

 private:
  IdSet<TaskId> untold_held_;
};

}  // namespace berth
