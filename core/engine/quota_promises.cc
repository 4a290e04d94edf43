#include "core/engine/quota_promises.h"

#include <algorithm>

namespace berth {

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

QuotaPromises::Outcome QuotaPromises::Renew(const State& state, const Backlog& backlog, CohortId id, bool needs_node,
                                            Effort& effort) {
  const Cohort& cohort = backlog.cohorts()[id];
  Outcome outcome;
  if (!cohort.key.starts_application && !LimitsResources(state, cohort.key.account)) return outcome;
  std::vector<TaskId> before = promised_.Of(id);
  for (const TaskId ask : before) Withdraw(state, backlog, ask);
  for (auto next = cohort.asks.begin(); needs_node && next != cohort.asks.end(); ++next) {
    const TaskId ask = next->second;
    Demand demand = DemandOf(state, cohort);
    demand.starts_application &= starting_asks_[state.tasks[ask].application] == 0;
    for (const QuotaId quota : state.accounts[cohort.key.account].quotas) {
      const std::optional<Excess> excess = CheckQuota(state, quota, demand, When::kNow, &ahead_[quota]);
      if (excess && outcome.for_the_rest.empty()) outcome.for_the_rest = {ToRefusal(state, *excess)};
    }
    if (!outcome.for_the_rest.empty()) break;
    Count(state, cohort, ask, 1);
    promised_.Add(id, ask);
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
