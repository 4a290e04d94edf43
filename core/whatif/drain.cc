#include "core/whatif/drain.h"

#include <algorithm>
#include <limits>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "core/preemption/budgets.h"

namespace berth::whatif {
namespace {

// The engine places only asks of applications, so foreign work gets one, with a user, group and queue of this name.
constexpr const char* kForeign = "@foreign@";

// Adds a queue that no limit applies to, and from which nothing is evicted.
std::shared_ptr<const PartitionConfig> WithForeignQueue(PartitionConfig config) {
  QueueConfig queue{.name = kForeign, .submit_acl = {.users = {kForeign}}, .limits = {{.groups = {kForeign}}}};
  queue.settings.policy.preemption = QueuePolicy::Preemption::kDisabled;
  config.root.children.push_back(std::move(queue));
  config.root.limits.insert(config.root.limits.begin(), {.users = {kForeign}});
  if (uint64_t& most = config.root.settings.max_applications; most != 0 && most < std::numeric_limits<uint64_t>::max())
    ++most;
  return std::make_shared<const PartitionConfig>(std::move(config));
}

void AdoptForeignWork(Batch& batch, Future& future) {
  bool any = false;
  for (TaskSpec& ask : batch.tasks) {
    if (!ask.application.empty()) continue;
    any = true;
    ask.application = kForeign;
    ask.priority = std::numeric_limits<int32_t>::max();
    ask.preemption = {.never_preempts = true};
  }
  if (!any || !future.state().config) return;
  future.Configure(WithForeignQueue(*future.state().config));
  batch.applications.push_back({.id = kForeign, .user = kForeign, .recorded_queue = absl::StrCat("root.", kForeign)});
}

absl::StatusOr<std::vector<TaskId>> AllocationsToDrain(const Question& question, const State& state) {
  std::vector<TaskId> tasks;
  for (const std::string& name : question.drained_nodes) {
    const NodeId node = state.nodes.Find(name);
    if (!node || !state.nodes[node].declared)
      return absl::NotFoundError(absl::StrCat("there is no node \"", name, "\""));
    std::ranges::copy_if(state.node_tasks.Of(node), std::back_inserter(tasks), [&](TaskId id) {
      const Task& task = state.tasks[id];
      return !IsProxy(task.role) && task.end_time == 0 && !task.is_victim();
    });
  }
  if (tasks.size() > kMaxItems) {
    return absl::InvalidArgumentError(
        absl::StrCat("drain_nodes: ", tasks.size(), " allocations is over the limit of ", kMaxItems));
  }
  std::ranges::sort(tasks, {}, [&](TaskId id) {
    const Task& task = state.tasks[id];
    return std::tie(state.nodes[task.node].name, state.identities[task.identity].scope, task.display_name, task.name);
  });
  return tasks;
}

void NoteSlowBudgets(const State& state, const std::map<BudgetId, uint32_t>& covered, std::vector<std::string>& notes) {
  for (const auto& [id, count] : covered) {
    const BudgetSpec& budget = state.budgets[id].spec;
    if (count <= budget.allowed) continue;
    notes.push_back(absl::StrCat("The disruption budget ", budget.id, " lets only ", budget.allowed, " of ", count,
                                 " go at a time, so the drain waits for replacements to be ready."));
  }
}

}  // namespace

absl::StatusOr<std::vector<Fate>> Drain(const Question& question, Future& future, std::vector<std::string>& notes) {
  const State& state = future.state();
  const absl::StatusOr<std::vector<TaskId>> tasks = AllocationsToDrain(question, state);
  if (!tasks.ok()) return tasks.status();
  Batch batch;
  for (const std::string& name : question.drained_nodes)
    batch.nodes.emplace_back(state.nodes[state.nodes.Find(name)].spec).cordoned = true;
  std::vector<Fate> fates;
  std::map<BudgetId, uint32_t> covered;
  for (const TaskId id : *tasks) {
    const Task& task = state.tasks[id];
    Fate& fate = fates.emplace_back(future.FateOf(task.name));
    if (task.node_owned || task.preemption.pinned || question.staying.contains(task.name)) continue;
    fate.outcome = Outcome::kWaits;
    if (const BudgetVerdict verdict = CheckBudgets(state, id); !verdict.allows) {
      fate.blocking_budget = state.budgets[verdict.budget].name;
    } else if (verdict.budget) {
      ++covered[verdict.budget];
    }
    TaskSpec& ask = batch.tasks.emplace_back(future.ReplacementFor(id));
    if (const auto known = question.replacements.find(task.name); known != question.replacements.end()) {
      ask.shape = known->second;
    } else {
      // Work that the core has placed keeps its rules only until the shim sends it as an allocation.
      fate.rules_unknown = task.mobility == nullptr;
    }
    batch.releases.push_back(task.name);
  }
  NoteSlowBudgets(state, covered, notes);
  AdoptForeignWork(batch, future);
  future.Apply(std::move(batch));
  return fates;
}

}  // namespace berth::whatif
