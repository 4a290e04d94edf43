#include "core/preemption/suspects.h"

#include <algorithm>
#include <ranges>
#include <tuple>

#include "core/preemption/budgets.h"
#include "core/queues/shares.h"

namespace berth {
namespace {

constexpr size_t kMostListed = 4096;
constexpr uint64_t kEffortPerLook = 4;
constexpr uint64_t kEffortPerStop = 30;

bool HoldsAny(const Resources& held, const Resources& wanted) {
  return std::ranges::any_of(wanted, [&](const Amount& each) { return FindAmount(held, each.resource) != nullptr; });
}

}  // namespace

Suspects::Suspects(const State& state, const VictimIndex& index, const Pauses& refused, Effort& effort,
                   absl::FunctionRef<std::optional<Warrant>(const VictimClass&)> warrant_for)
    : state_(state), index_(index), refused_(refused), effort_(effort) {
  for (const auto& [victims, id] : index.classes()) {
    if (const std::optional<Warrant> warrant = warrant_for(victims)) {
      classes_.push_back({id, *warrant, QueueShare(state, victims.leaf)});
    }
  }
  effort.Spend(kEffortPerLook * (index.classes().size() + classes_.size()));
  std::ranges::stable_sort(classes_, {},
                           [](const Class& each) { return std::pair(each.warrant.importance, -each.queue_share); });
  for (uint32_t i = 0; i < classes_.size(); ++i) positions_[classes_[i].id] = i + 1;
}

const Warrant* Suspects::WarrantOf(TaskId id) const {
  const uint32_t position = positions_[index_.ClassOf(id)];
  return position == 0 ? nullptr : &classes_[position - 1].warrant;
}

void Suspects::Sort(std::vector<TaskId>& tasks) const {
  std::ranges::sort(tasks, [&](TaskId left, TaskId right) {
    const Task& first = state_.tasks[left];
    const Task& second = state_.tasks[right];
    return std::tie(WarrantOf(left)->importance, second.create_time, second.sequence) <
           std::tie(WarrantOf(right)->importance, first.create_time, first.sequence);
  });
  effort_.Spend(kEffortPerLook * tasks.size());
}

std::vector<TaskId> Suspects::On(NodeId node) const {
  std::vector<TaskId> tasks;
  for (const TaskId id : state_.node_tasks.Of(node)) {
    if (WarrantOf(id) != nullptr) tasks.push_back(id);
  }
  effort_.Spend(state_.node_tasks.Of(node).size());
  Sort(tasks);
  return tasks;
}

std::vector<TaskId> Suspects::Holding(const Resources& wanted) const {
  std::vector<TaskId> tasks;
  for (const Class& each : classes_) {
    for (const TaskId id : std::views::reverse(MembersOf(each))) {
      if (tasks.size() == kMostListed) break;
      if (HoldsAny(RequestOf(state_, id), wanted)) tasks.push_back(id);
      effort_.Spend(1);
    }
  }
  Sort(tasks);
  return tasks;
}

bool Suspects::TryToStop(Trial& trial, TaskId id, const Resources& wanted) {
  effort_.Spend(kEffortPerLook);
  return HoldsAny(RequestOf(state_, id), wanted) && StopUnlessProtected(trial, id, wanted);
}

bool Suspects::StopUnlessProtected(Trial& trial, TaskId id, const Resources& wanted) {
  if (state_.tasks[id].leaving) return false;
  if (!KeepsGuarantees(state_, id, WarrantOf(id)->guarded_below, wanted)) {
    ++protections_;
    return false;
  }
  const BudgetVerdict verdict = CheckBudgets(state_, id);
  if (!ignores_budgets_ && (!verdict.allows || refused_.ReasonOf(id) != nullptr)) {
    met_budget_ = true;
    ++protections_;
    return false;
  }
  trial.Stop(id, verdict.budget);
  effort_.Spend(kEffortPerStop);
  return true;
}

std::string Suspects::FirstBudgetToRefuse(Trial& trial, const std::vector<TaskId>& victims) const {
  for (const TaskId id : victims) {
    const BudgetVerdict verdict = CheckBudgets(state_, id);
    if (!verdict.allows) return state_.budgets[verdict.budget].name;
    if (const std::string* named = refused_.ReasonOf(id); named != nullptr && !named->empty()) return *named;
    trial.Stop(id, verdict.budget);
  }
  return "";
}

}  // namespace berth
