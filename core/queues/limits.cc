#include "core/queues/limits.h"

#include <algorithm>

namespace berth {

std::optional<Excess> CheckQuota(const State& state, QuotaId id, Demand demand, When when, const Ahead* ahead) {
  const Quota& quota = state.quotas[id];
  if (demand.starts_application && quota.max_applications != 0 &&
      quota.applications + (ahead != nullptr ? ahead->applications : 0) >= quota.max_applications) {
    return Excess{.quota = id};
  }
  for (const Amount& max : quota.max) {
    const Amount* need = FindAmount(demand.request, max.resource);
    if (need == nullptr) continue;
    const Sum taken = quota.load.Taken(max.resource, when, demand.is_reserved ? need->value : 0);
    const Sum available = max.value - taken - (ahead != nullptr ? ahead->amounts[max.resource] : 0);
    if (available < need->value) return Excess{id, *need, Clamp(available)};
  }
  return std::nullopt;
}

std::optional<Excess> CheckAccount(const State& state, AccountId id, Demand demand, When when) {
  for (const QuotaId quota : state.accounts[id].quotas) {
    if (std::optional<Excess> excess = CheckQuota(state, quota, demand, when)) return excess;
  }
  return std::nullopt;
}

Refusal ToRefusal(const State& state, const Excess& excess) {
  const Quota& quota = state.quotas[excess.quota];
  Refusal refusal{
      .rule = Rule::kApplicationLimit, .queue = state.queues[quota.queue].name, .limit = Clamp(quota.max_applications)};
  (quota.kind == Quota::Kind::kGroup ? refusal.group : refusal.user) = quota.holder;
  if (!excess.need.resource) return refusal;
  refusal.rule = Rule::kResourceLimit;
  refusal.subject = state.resources[excess.need.resource].name;
  refusal.needed = excess.need.value;
  refusal.available = excess.available;
  refusal.used = Clamp(quota.load.used[excess.need.resource]);
  refusal.limit = FindAmount(quota.max, excess.need.resource)->value;
  return refusal;
}

bool LimitsApplications(const State& state, AccountId id) {
  return std::ranges::any_of(state.accounts[id].quotas,
                             [&](QuotaId quota) { return state.quotas[quota].max_applications != 0; });
}

bool LimitsResources(const State& state, AccountId id) {
  return std::ranges::any_of(state.accounts[id].quotas,
                             [&](QuotaId quota) { return !state.quotas[quota].max.empty(); });
}

}  // namespace berth
