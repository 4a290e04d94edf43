#include "core/preemption/over_max.h"

#include <algorithm>

#include "core/queues/priorities.h"

namespace berth {

Resources OverMax(const State& state, QueueId queue) {
  const Quota& quota = state.quotas[state.queues[queue].quota];
  Resources excess;
  for (const Amount& max : quota.max) {
    const Sum over = quota.load.used[max.resource] - quota.load.leaving[max.resource] - max.value;
    if (over > 0) excess.push_back({max.resource, Clamp(over)});
  }
  return excess;
}

std::optional<Warrant> OverMaxWarrant(const State& state, QueueId queue, const VictimClass& victims) {
  if (state.queues[victims.leaf].policy.preemption == QueuePolicy::Preemption::kDisabled) return std::nullopt;
  int32_t priority = victims.priority;
  for (QueueId id = victims.leaf; id != queue; id = state.queues[id].parent) {
    if (!id) return std::nullopt;
    priority = CarryPriority(state.queues[id].policy, priority);
  }
  return Warrant{{victims.opted_out, priority, victims.originator, victims.need}, queue, Disruption::Reason::kOverMax};
}

std::vector<TaskId> PlanShedding(State& state, QueueId queue, Suspects& suspects) {
  Trial trial(state);
  Resources excess = OverMax(state, queue);
  for (const TaskId suspect : suspects.Holding(excess)) {
    const bool too_large = std::ranges::any_of(excess, [&](const Amount& over) {
      const Amount* held = FindAmount(RequestOf(state, suspect), over.resource);
      return held != nullptr && held->value > over.value;
    });
    if (!too_large && suspects.TryToStop(trial, suspect, excess)) excess = OverMax(state, queue);
  }
  return trial.stopped();
}

}  // namespace berth
