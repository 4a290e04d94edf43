#pragma once

#include "core/model/state.h"

namespace berth {

void UpsertBudget(State& state, BudgetSpec spec);
void RemoveBudget(State& state, BudgetId id);

struct BudgetVerdict {
  BudgetId budget;  // The one that covers the allocation, if any.
  bool allows = true;
};

// Whether the allocation may be stopped, on top of the victims chosen so far.
[[nodiscard]] BudgetVerdict CheckBudgets(const State& state, TaskId id);

// Call when a victim has been stopped. From then on the budget's own count includes it.
void NoteVictimStopped(State& state, TaskId id);

}  // namespace berth
