#include "core/preemption/budgets.h"

#include "core/placement/node_selection.h"

namespace berth {
namespace {

void Unlist(State& state, BudgetId id) {
  const auto listed = state.budgets_by_scope.find(state.budgets[id].spec.scope);
  std::erase(listed->second, id);
  if (listed->second.empty()) state.budgets_by_scope.erase(listed);
}

}  // namespace

void UpsertBudget(State& state, BudgetSpec spec) {
  const auto [id, added] = state.budgets.FindOrAdd(spec.id);
  if (!added) Unlist(state, id);
  state.budgets_by_scope[spec.scope].push_back(id);
  Budget& budget = state.budgets[id];
  budget.spec = std::move(spec);
  budget.snapshot = state.snapshot;
  budget.told_after = state.last_disruption;
}

void RemoveBudget(State& state, BudgetId id) {
  while (!state.budget_victims.Of(id).empty()) state.budget_victims.Remove(state.budget_victims.Of(id).back());
  Unlist(state, id);
  state.budgets.Remove(id);
}

BudgetVerdict CheckBudgets(const State& state, TaskId id) {
  const Identity& identity = state.identities[state.tasks[id].identity];
  const auto listed = state.budgets_by_scope.find(identity.scope);
  BudgetVerdict verdict;
  if (listed == state.budgets_by_scope.end() || IsProxy(state.tasks[id].role)) return verdict;
  for (const BudgetId budget : listed->second) {
    const BudgetSpec& spec = state.budgets[budget].spec;
    if (!MeetsAll(spec.selector, identity.labels)) continue;
    if (verdict.budget) return {verdict.budget, false};
    verdict = {budget, state.budget_victims.Of(budget).size() < spec.allowed};
  }
  return verdict;
}

void NoteVictimStopped(State& state, TaskId id) {
  const BudgetId owner = state.budget_victims.OwnerOf(id);
  if (!owner) return;
  state.budget_victims.Remove(id);
  Budget& budget = state.budgets[owner];
  // The news of the victim may overtake the budget's.
  if (budget.told_after < state.tasks[id].disruption && budget.spec.allowed > 0) --budget.spec.allowed;
}

}  // namespace berth
