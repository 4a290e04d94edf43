#include "core/reservation/trial.h"

#include "core/queues/charges.h"

namespace berth {

Trial::~Trial() {
  for (const TaskId id : stopped_) Undo(id);
}

void Trial::Stop(TaskId id, BudgetId budget) {
  state_.tasks[id].leaving = true;
  ChargeLeaving(state_, id, 1);
  if (budget) state_.budget_victims.Add(budget, id);
  stopped_.push_back(id);
}

void Trial::Spare(TaskId id) {
  Undo(id);
  std::erase(stopped_, id);
}

void Trial::Undo(TaskId id) {
  state_.tasks[id].leaving = false;
  ChargeLeaving(state_, id, -1);
  state_.budget_victims.Remove(id);
}

}  // namespace berth
