#include "core/gang/eviction_plan.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/gang/domains.h"
#include "core/gang/rehearsal.h"
#include "core/placement/free_room.h"
#include "core/preemption/budgets.h"
#include "core/preemption/planner.h"
#include "core/queues/limits.h"
#include "core/reservation/trial.h"

namespace berth {
namespace {

// How many domains with a plan to compare.
constexpr int kEnoughDomains = 4;

// The planner for single asks, for a member that need not exist.
std::optional<Plan> PlanFor(const Scene& scene, const Place& place, ApplicationId application,
                            const Candidates& candidates, Suspects& suspects) {
  State& state = scene.state;
  const TaskId probe = state.tasks.AddUnlisted();
  state.tasks[probe].variant = place.variant;
  state.tasks[probe].application = application;
  std::optional<Plan> plan = PlanPreemption(state, probe, candidates, suspects, scene.effort);
  state.tasks.RemoveUnlisted(probe);
  return plan;
}

// Gives each member a node, one after the other. Returns whether it could.
bool MakeRoom(const Scene& scene, const Lineup& lineup, Suspects& suspects, std::vector<NodeId> vacated,
              const NodeSet* within, Trial& trial, Layout& layout) {
  State& state = scene.state;
  Rehearsal rehearsal(scene, lineup.application());
  for (const Kind& kind : lineup.kinds()) {
    NodeSet eligible = scene.finder.EligibleNodes(state, kind.variant, scene.effort);
    if (within != nullptr) eligible = eligible & *within;
    std::vector<NodeId> roomy = vacated;
    for (const uint32_t index : kind.places) {
      std::erase_if(roomy, [&](NodeId node) {
        return !HasRoom(state.nodes[node], state.shapes[kind.variant].request, When::kEventually);
      });
      const Candidates candidates{eligible, scene.finder.Find(state, kind.variant, scene.effort, within), roomy};
      const std::optional<Plan> plan =
          PlanFor(scene, lineup.places()[index], lineup.application(), candidates, suspects);
      if (!plan) return false;
      for (const TaskId victim : plan->victims) {
        trial.Stop(victim, CheckBudgets(state, victim).budget);
        vacated.push_back(roomy.emplace_back(state.tasks[victim].node));
      }
      rehearsal.Put(lineup.places()[index], layout.nodes[index] = plan->node);
    }
  }
  layout.fitting = layout.nodes.size();
  return true;
}

bool IsWithinQuotas(const State& state, const Lineup& lineup) {
  return !CheckAccount(state, state.applications[lineup.application()].account, {lineup.total()}, When::kEventually);
}

// A victim for one member may have made another's needless. The most important get the first chance.
void SpareTheNeedless(const Scene& scene, const Lineup& lineup, const Layout& layout, std::vector<TaskId> victims,
                      Trial& trial) {
  State& state = scene.state;
  const bool related = lineup.HasHardRelations();
  absl::flat_hash_map<NodeId, Totals> wanted;
  for (size_t i = 0; i < layout.nodes.size(); ++i)
    wanted[layout.nodes[i]].Add(state.shapes[lineup.places()[i].shape].request);
  for (const TaskId victim : std::views::reverse(victims)) {
    const BudgetId budget = state.budget_victims.OwnerOf(victim);
    const NodeId node = state.tasks[victim].node;
    trial.Spare(victim);
    const bool needless =
        std::ranges::none_of(wanted[node],
                             [&](const Totals::Entry& need) {
                               return Lacks(state.nodes[node], {need.resource, Clamp(need.value)}, When::kEventually);
                             }) &&
        IsWithinQuotas(state, lineup) && (!related || FitsAsLaidOut(scene, lineup, layout.nodes, When::kEventually));
    if (!needless) trial.Stop(victim, budget);
  }
}

// Leaves the nodes that it has tried in `layout`, even if it fails.
std::optional<std::vector<TaskId>> FindVictims(const Scene& scene, const Lineup& lineup, Suspects& suspects,
                                               const std::vector<NodeId>& being_vacated, const NodeSet* within,
                                               Layout& layout) {
  Trial trial(scene.state);
  // A victim for one member may be what another has affinity for, so the whole is proven again.
  if (!MakeRoom(scene, lineup, suspects, being_vacated, within, trial, layout) ||
      !IsWithinQuotas(scene.state, lineup) || !FitsAsLaidOut(scene, lineup, layout.nodes, When::kEventually)) {
    return std::nullopt;
  }
  const auto least_important_first = [&] {
    std::vector<TaskId> victims = trial.stopped();
    std::ranges::stable_sort(victims, {}, [&](TaskId victim) { return suspects.WarrantOf(victim)->importance; });
    return victims;
  };
  SpareTheNeedless(scene, lineup, layout, least_important_first(), trial);
  return least_important_first();
}

std::optional<EvictionPlan> PlanWithin(const Scene& scene, const Lineup& lineup, Suspects& suspects,
                                       const std::vector<NodeId>& being_vacated, const NodeSet* within) {
  Layout layout{.nodes = std::vector<NodeId>(lineup.places().size())};
  std::optional<std::vector<TaskId>> victims = FindVictims(scene, lineup, suspects, being_vacated, within, layout);
  // The finder last saw these with the victims leaving, and would offer room that is reserved.
  for (const NodeId node : layout.nodes) {
    if (node) scene.finder.UseChanged(scene.state, node);
  }
  if (!victims) return std::nullopt;
  return EvictionPlan{std::move(layout), *std::move(victims)};
}

}  // namespace

std::optional<EvictionPlan> PlanEvictions(const Scene& scene, const Lineup& lineup, Suspects& suspects,
                                          const std::vector<NodeId>& being_vacated) {
  const DomainSpec& spec = lineup.gang().spec.domain;
  // A preference is no reason to stop more.
  if (spec.keys.empty() || spec.preferred) return PlanWithin(scene, lineup, suspects, being_vacated, nullptr);
  const auto cost = [&](const EvictionPlan& plan) {
    return std::tuple(!plan.victims.empty(),
                      plan.victims.empty() ? Importance{} : suspects.WarrantOf(plan.victims.back())->importance,
                      plan.victims.size());
  };
  std::optional<EvictionPlan> best;
  int workable = 0;
  const std::vector<Domain> domains = FindDomains(scene, spec, lineup);
  for (const Domain& domain : std::views::reverse(domains)) {
    std::optional<EvictionPlan> plan = PlanWithin(scene, lineup, suspects, being_vacated, &domain.nodes);
    if (!plan) continue;
    plan->layout.domain = domain.name;
    if (!best || cost(*plan) < cost(*best)) best = std::move(plan);
    if (++workable == kEnoughDomains) break;
  }
  return best;
}

}  // namespace berth
