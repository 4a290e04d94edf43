#include "core/engine/quota_promises.h"

#include <algorithm>

namespace berth {
namespace {

bool IsLimited(const State& state, const Cohort& cohort) {
  return cohort.key.starts_application || LimitsResources(state, cohort.key.account);
}

}  // namespace

void QuotaPromises::Count(const State& state, const Cohort& cohort, TaskId ask, int sign) {
  int applications = 0;
  if (cohort.key.starts_application) {
    const uint32_t asks = starting_asks_[state.tasks[ask].application] += sign;
    if (asks == (sign > 0 ? 1 : 0)) applications = sign;
  }
  for (const QuotaId quota : state.accounts[cohort.key.account].quotas) {
    ahead_[quota].amounts.Add(state.shapes[cohort.key.shape].request, sign);
    ahead_[quota].applications += applications;
  }
}

void QuotaPromises::Withdraw(const State& state, const Backlog& backlog, TaskId ask) {
  const CohortId cohort = promised_.OwnerOf(ask);
  if (!cohort) return;
  Count(state, backlog.cohorts()[cohort], ask, -1);
  promised_.Remove(ask);
}

Refusals QuotaPromises::Promise(const State& state, const Cohort& cohort, CohortId id, TaskId ask) {
  Demand demand = DemandOf(state, cohort);
  demand.starts_application &= starting_asks_[state.tasks[ask].application] == 0;
  for (const QuotaId quota : state.accounts[cohort.key.account].quotas) {
    if (const auto excess = CheckQuota(state, quota, demand, When::kNow, &ahead_[quota]))
      return {ToRefusal(state, *excess)};
  }
  Count(state, cohort, ask, 1);
  promised_.Add(id, ask);
  return {};
}

Refusals QuotaPromises::Extend(const State& state, const Backlog& backlog, CohortId id,
                               const std::vector<TaskId>& asks) {
  const Cohort& cohort = backlog.cohorts()[id];
  if (!IsLimited(state, cohort)) return {};
  for (const TaskId ask : asks) {
    if (Includes(ask)) continue;
    if (Refusals refusals = Promise(state, cohort, id, ask); !refusals.empty()) return refusals;
  }
  return {};
}

QuotaPromises::Outcome QuotaPromises::Renew(const State& state, const Backlog& backlog, CohortId id, bool needs_node,
                                            Effort& effort) {
  const Cohort& cohort = backlog.cohorts()[id];
  Outcome outcome;
  if (!IsLimited(state, cohort)) return outcome;
  std::vector<TaskId> before = promised_.Of(id);
  for (const TaskId ask : before) Withdraw(state, backlog, ask);
  for (auto next = cohort.asks.begin(); needs_node && next != cohort.asks.end() && outcome.for_the_rest.empty();
       ++next) {
    outcome.for_the_rest = Promise(state, cohort, id, next->second);
  }
  std::vector<TaskId> after = promised_.Of(id);
  std::ranges::sort(before);
  std::ranges::sort(after);
  std::ranges::set_symmetric_difference(before, after, std::back_inserter(outcome.changed));
  outcome.shrank = after.size() < before.size();
  effort.Spend(15 * (before.size() + after.size()));
  return outcome;
}

}  // namespace berth
