#include "core/queues/shares.h"

#include <algorithm>
#include <utility>

namespace berth {
namespace {

Sum EntitlementOf(const State& state, QueueId id, ResourceId resource) {
  if (const Amount* guaranteed = FindAmount(state.queues[id].guaranteed, resource)) return guaranteed->value;
  for (; id; id = state.queues[id].parent) {
    if (const Amount* max = FindAmount(state.quotas[state.queues[id].quota].max, resource)) return max->value;
  }
  return state.capacity[resource];
}

double RatioOrOne(Sum part, Sum whole) { return whole > 0 ? Ratio(part, whole) : 1; }

}  // namespace

double QueueShare(const State& state, QueueId id) {
  double share = 0;
  for (const Totals::Entry& used : LoadOf(state, id).used) {
    share = std::max(share, RatioOrOne(used.value, EntitlementOf(state, id, used.resource)));
  }
  return share;
}

double PendingWeight(const State& state, QueueId id) {
  // Whole numbers add exactly, so the order of the entries cannot matter.
  int64_t weight = 0;
  for (const Totals::Entry& pending : state.queues[id].pending) {
    weight += static_cast<int64_t>(std::min(RatioOrOne(pending.value, state.capacity[pending.resource]), 1e4) * 1e9);
  }
  return static_cast<double>(weight);
}

ApplicationShares SharesOf(const State& state, ApplicationId id) {
  const Application& application = state.applications[id];
  ApplicationShares shares{};
  for (const Totals::Entry& used : application.used) {
    const Amount* guaranteed = FindAmount(state.queues[application.queue].guaranteed, used.resource);
    double share = Ratio(used.value, guaranteed != nullptr && guaranteed->value > 0 ? guaranteed->value : 1);
    for (double& larger : shares) {
      if (share > larger) std::swap(share, larger);
    }
  }
  return shares;
}

}  // namespace berth
