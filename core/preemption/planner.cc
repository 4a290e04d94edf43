#include "core/preemption/planner.h"

#include <algorithm>
#include <ranges>
#include <tuple>

#include "core/placement/affinity.h"
#include "core/placement/free_room.h"
#include "core/placement/relation_rules.h"
#include "core/queues/limits.h"

namespace berth {
namespace {

// How many workable nodes to compare: once no other can have less important victims, and in any case.
constexpr int kEnoughEquals = 32;
constexpr int kEnoughNodes = 500;

class Planner {
 public:
  Planner(State& state, TaskId ask, Suspects& suspects, Effort& effort)
      : state_(state),
        shape_(state.shapes[state.tasks[ask].variant]),
        request_(shape_.request),
        account_(state.applications[state.tasks[ask].application].account),
        suspects_(suspects),
        effort_(effort) {}

  std::optional<Plan> Search(const Candidates& candidates) {
    if (const Resources over = OverQuota(); !over.empty()) {
      elsewhere_ = suspects_.Holding(over);
      Trial trial(state_);
      if (!StopUntilNone(trial, {}, elsewhere_, [&] { return OverQuota(); })) return std::nullopt;
    }
    if (candidates.with_room && Passes(candidates.with_room)) {
      if (std::optional<Plan> plan = PlanOn(candidates.with_room); plan || !shape_.rows) return plan;
    }
    for (const NodeId node : candidates.being_vacated) {
      if (!candidates.eligible.Contains(node) || !HasRoom(state_.nodes[node], request_, When::kEventually)) continue;
      if (Passes(node)) return PlanOn(node);
    }
    effort_.Spend(candidates.being_vacated.size());
    return SearchNodesOfSuspects(candidates.eligible);
  }

 private:
  struct Cost {
    Importance most_important;
    size_t victims = 0;
    Sum negated_oldest = 0;

    friend std::strong_ordering operator<=>(const Cost&, const Cost&) = default;
  };

  std::optional<Plan> SearchNodesOfSuspects(NodeSet unseen) {
    std::optional<Plan> best;
    Cost lowest;
    int workable = 0;
    for (const Suspects::Class& each : suspects_.classes()) {
      // A node not seen yet has no suspect less important than these.
      const Importance floor = each.warrant.importance;
      for (const TaskId suspect : std::views::reverse(suspects_.MembersOf(each))) {
        if (best && (lowest.most_important < floor ||
                     workable >= (lowest.most_important == floor ? kEnoughEquals : kEnoughNodes))) {
          return best;
        }
        effort_.Spend(1);
        const NodeId node = state_.tasks[suspect].node;
        if (!unseen.Contains(node)) continue;
        unseen.Erase(node);
        std::optional<Plan> plan = PlanOn(node);
        if (!plan) continue;
        ++workable;
        if (const Cost cost = CostOf(*plan); !best || cost < lowest) {
          lowest = cost;
          best = std::move(plan);
        }
      }
    }
    return best;
  }

  std::optional<Plan> PlanOn(NodeId id) {
    const Node& node = state_.nodes[id];
    if (!IsLargeEnough(node, request_)) return std::nullopt;
    Trial trial(state_);
    const std::vector<TaskId> here = suspects_.On(id);
    if (!StopThoseInTheWay(trial, id, here) || !StopUntilNone(trial, id, here, [&] { return Lacking(node); }) ||
        !StopUntilNone(trial, id, elsewhere_, [&] { return OverQuota(); })) {
      return std::nullopt;
    }
    return Plan{id, SpareTheNeedless(trial, id)};
  }

  [[nodiscard]] bool Passes(NodeId node) const { return !CheckRelations(state_, shape_, node, When::kEventually); }

  // Returns whether the node then passes the ask's relations.
  bool StopThoseInTheWay(Trial& trial, NodeId node, const std::vector<TaskId>& suspects) {
    for (const TaskId suspect : suspects) {
      if (Passes(node)) return true;
      if (!MayBeInTheWay(state_, shape_, state_.tasks[suspect]) || !suspects_.TryToRemove(trial, suspect)) continue;
      if (CheckAffinity(state_, shape_, node, When::kEventually)) trial.Spare(suspect);
    }
    return Passes(node);
  }

  // A victim taken later may have made an earlier one needless. The most important get the first chance.
  std::vector<TaskId> SpareTheNeedless(Trial& trial, NodeId node) {
    std::vector<TaskId> stopped = trial.stopped();
    std::ranges::stable_sort(stopped, {}, [&](TaskId victim) { return suspects_.WarrantOf(victim)->importance; });
    std::vector<TaskId> needed;
    for (const TaskId victim : std::views::reverse(stopped)) {
      const BudgetId budget = state_.budget_victims.OwnerOf(victim);
      trial.Spare(victim);
      if (HasRoom(state_.nodes[node], request_, When::kEventually) && OverQuota().empty() && Passes(node)) continue;
      trial.Stop(victim, budget);
      needed.push_back(victim);
    }
    // Under spread, sparing one task can make another needless.
    if (shape_.rows && needed.size() < stopped.size()) return SpareTheNeedless(trial, node);
    std::ranges::reverse(needed);
    return needed;
  }

  // False if the suspects run out while something is still wanted. The node, if given, goes on passing.
  bool StopUntilNone(Trial& trial, NodeId node, const std::vector<TaskId>& suspects,
                     absl::FunctionRef<Resources()> find_wanted) {
    const size_t stopped = trial.stopped().size();
    const uint64_t protections = suspects_.protections();
    if (StopInOrder(trial, node, suspects, find_wanted)) return true;
    if (trial.stopped().size() == stopped || suspects_.protections() == protections) return false;
    // Small victims may have used up what a guarantee or a budget allows, where a large one would have done.
    while (trial.stopped().size() > stopped) trial.Spare(trial.stopped().back());
    return StopInOrder(trial, node, LargestFirst(suspects, find_wanted()), find_wanted);
  }

  [[nodiscard]] std::vector<TaskId> LargestFirst(std::vector<TaskId> tasks, const Resources& wanted) const {
    std::ranges::stable_sort(tasks, std::ranges::greater(), [&](TaskId task) {
      double covered = 0;
      for (const Amount& need : wanted) {
        const Amount* held = FindAmount(RequestOf(state_, task), need.resource);
        if (held != nullptr) covered += std::min(1.0, Ratio(held->value, need.value));
      }
      return covered;
    });
    return tasks;
  }

  bool StopInOrder(Trial& trial, NodeId node, const std::vector<TaskId>& suspects,
                   absl::FunctionRef<Resources()> find_wanted) {
    Resources wanted = find_wanted();
    for (const TaskId suspect : suspects) {
      if (wanted.empty()) break;
      if (!suspects_.TryToStop(trial, suspect, wanted)) continue;
      // The ask may need this very task beside it.
      if (node && !Passes(node)) trial.Spare(suspect);
      wanted = find_wanted();
    }
    return wanted.empty();
  }

  [[nodiscard]] Resources Lacking(const Node& node) const {
    Resources lacking;
    for (const Amount& need : request_) {
      if (Lacks(node, need, When::kEventually)) lacking.push_back(need);
    }
    return lacking;
  }

  [[nodiscard]] Resources OverQuota() const {
    Resources over;
    if (!CheckAccount(state_, account_, {request_}, When::kEventually)) return over;
    for (const Amount& need : request_) {
      if (CheckAccount(state_, account_, {Resources{need}}, When::kEventually)) over.push_back(need);
    }
    return over;
  }

  [[nodiscard]] Cost CostOf(const Plan& plan) const {
    if (plan.victims.empty()) return {.most_important = {.priority = std::numeric_limits<int64_t>::min()}};
    const auto created = [&](TaskId victim) { return state_.tasks[victim].create_time; };
    return {suspects_.WarrantOf(plan.victims.back())->importance, plan.victims.size(),
            -Sum{created(std::ranges::min(plan.victims, {}, created))}};
  }

  State& state_;
  const Shape& shape_;
  const Resources& request_;
  AccountId account_;
  Suspects& suspects_;
  Effort& effort_;
  std::vector<TaskId> elsewhere_;  // Suspects on any node, for when a quota is in the way.
};

}  // namespace

std::optional<Plan> PlanPreemption(State& state, TaskId ask, const Candidates& candidates, Suspects& suspects,
                                   Effort& effort) {
  return Planner(state, ask, suspects, effort).Search(candidates);
}

}  // namespace berth
