#include "core/preemption/laws.h"

#include <algorithm>

#include "core/queues/limits.h"
#include "core/queues/priorities.h"

namespace berth {
namespace {

using Preemption = QueuePolicy::Preemption;

// Stopping pods cannot help an ask that its user's or group's limit, or a limit on applications, refuses.
bool IsRefusedForGood(const State& state, const Application& application, const Resources& request, bool pinned) {
  return std::ranges::any_of(state.accounts[application.account].quotas, [&](QuotaId quota) {
    const std::optional<Excess> excess = CheckQuota(state, quota, {request, !application.started}, When::kNow);
    return excess && (pinned || !excess->need.resource || state.quotas[quota].kind != Quota::Kind::kQueue);
  });
}

bool KeepsGuarantee(const State& state, QueueId queue, TaskId victim, const Resources& wanted) {
  const Resources& freed = RequestOf(state, victim);
  const Load& load = LoadOf(state, queue);
  bool touches_guarantee = false;
  bool still_met = false;
  for (const Amount& guaranteed : state.queues[queue].guaranteed) {
    const Amount* amount = FindAmount(freed, guaranteed.resource);
    if (amount == nullptr || guaranteed.value == 0) continue;
    touches_guarantee = true;
    const Sum staying = load.used[guaranteed.resource] - load.leaving[guaranteed.resource] +
                        (state.tasks[victim].reserved_on ? load.reserved[guaranteed.resource] : 0);
    if (staying - amount->value >= guaranteed.value) {
      still_met = true;
    } else if (staying >= guaranteed.value || FindAmount(wanted, guaranteed.resource) != nullptr) {
      return false;
    }
  }
  return still_met || !touches_guarantee;
}

}  // namespace

Asker::Asker(const State& state, TaskId ask, const Resources& request, Nanos now)
    : state_(state), priority_(state.tasks[ask].priority) {
  const Task& task = state.tasks[ask];
  const Application& application = state.applications[task.application];
  if (task.preemption.never_preempts || IsRefusedForGood(state, application, request, task.preemption.pinned)) return;
  pinned_ = task.preemption.pinned;
  if (pinned_ || !state.config->preemption_enabled) return;
  const QueuePolicy& policy = state.queues[application.queue].policy;
  by_priority_ = policy.priority_preemption;
  Climb(request, application.queue);
  if (std::ranges::none_of(levels_, &Level::within_guarantee)) return;
  const Nanos due = Clamp(Sum{task.create_time} + policy.preemption_delay);
  reclaims_ = due <= now;
  if (!reclaims_) reclaims_at_ = due;
}

void Asker::Climb(const Resources& request, QueueId leaf) {
  int32_t priority = priority_;
  bool has_guarantee = false;
  bool over_guarantee = false;
  for (QueueId id = leaf; id; id = state_.queues[id].parent) {
    // A guarantee that asker and victim share gives neither a right against the other.
    levels_.push_back({id, priority, has_guarantee && !over_guarantee});
    const Queue& queue = state_.queues[id];
    if (queue.policy.preemption == Preemption::kFence ||
        CheckQuota(state_, queue.quota, {request}, When::kEventually)) {
      return;
    }
    priority = CarryPriority(queue.policy, priority);
    for (const Amount& guaranteed : queue.guaranteed) {
      const Amount* need = FindAmount(request, guaranteed.resource);
      if (need == nullptr) continue;
      has_guarantee = true;
      over_guarantee |= LoadOf(state_, id).Taken(need->resource, When::kEventually) + need->value > guaranteed.value;
    }
  }
}

std::optional<Warrant> Asker::WarrantFor(const VictimClass& victims) const {
  const auto warrant = [&](int64_t priority, QueueId guarded_below, Disruption::Reason reason) {
    return Warrant{{victims.opted_out, priority, victims.originator, victims.need}, guarded_below, reason};
  };
  if (pinned_) {
    if (victims.priority > priority_) return std::nullopt;
    return warrant(victims.priority, {}, Disruption::Reason::kPinned);
  }
  if (state_.queues[victims.leaf].policy.preemption == Preemption::kDisabled) return std::nullopt;
  int32_t priority = victims.priority;
  for (QueueId id = victims.leaf; id; id = state_.queues[id].parent) {
    const auto common = std::ranges::find(levels_, id, &Level::queue);
    if (common == levels_.end()) {
      priority = CarryPriority(state_.queues[id].policy, priority);
      continue;
    }
    const int64_t margin = int64_t{priority} - common->priority;
    if (by_priority_ && margin < 0) return warrant(margin, id, Disruption::Reason::kPriority);
    if (reclaims_ && common->within_guarantee && margin <= 0)
      return warrant(margin, id, Disruption::Reason::kGuarantee);
    break;
  }
  return std::nullopt;
}

bool Outranks(const State& state, TaskId ask, TaskId rival) {
  int32_t priority = state.tasks[ask].priority;
  for (QueueId own = QueueOf(state, ask); own; own = state.queues[own].parent) {
    int32_t rivals = state.tasks[rival].priority;
    for (QueueId id = QueueOf(state, rival); id; id = state.queues[id].parent) {
      if (id == own) return priority > rivals;
      rivals = CarryPriority(state.queues[id].policy, rivals);
    }
    priority = CarryPriority(state.queues[own].policy, priority);
  }
  return false;
}

bool KeepsGuarantees(const State& state, TaskId victim, QueueId top, const Resources& wanted) {
  for (QueueId id = QueueOf(state, victim); top && id != top; id = state.queues[id].parent) {
    if (!KeepsGuarantee(state, id, victim, wanted)) return false;
  }
  return true;
}

}  // namespace berth
