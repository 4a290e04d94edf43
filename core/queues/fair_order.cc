#include "core/queues/fair_order.h"

#include "core/queues/priorities.h"

namespace berth {

bool FairOrder::Line::ChildGoesFirst() const {
  return !children.empty() &&
         (cohorts.empty() || children.begin()->first.early_priority <= cohorts.begin()->first.early_priority);
}

void FairOrder::Offer(QueueId leaf, const Turn& turn, CohortId cohort) {
  lines_[leaf].cohorts.emplace(turn, cohort);
  stale_.Insert(leaf);
}

void FairOrder::Withdraw(const State& state, QueueId leaf, const Turn& turn) {
  lines_[leaf].cohorts.erase(turn);
  stale_.Insert(leaf);
  // An empty queue may be removed before the next search, so it leaves its parent's line now.
  for (QueueId id = leaf; id != state.root && lines_[id].empty(); id = state.queues[id].parent) Repair(state, id);
}

void FairOrder::QueueChanged(const State& state, QueueId id) {
  if (id == state.root) return;
  // Ancestors first, so that they are repaired last, and once.
  QueueChanged(state, state.queues[id].parent);
  stale_.Insert(id);
}

CohortId FairOrder::First(const State& state, absl::FunctionRef<bool(CohortId)> is_wanted) {
  if (std::exchange(all_stale_, false)) {
    for (const QueueId id : state.queues) stale_.Insert(id);
  }
  while (!stale_.empty()) {
    const QueueId id = stale_.Pop();
    if (id != state.root && state.queues.Contains(id)) Repair(state, id);
  }
  if (const CohortId wanted = FirstWanted(state.root, is_wanted).value_or(CohortId{})) return wanted;
  QueueId id = state.root;
  while (lines_[id].ChildGoesFirst()) id = lines_[id].children.begin()->second;
  return lines_[id].cohorts.empty() ? CohortId{} : lines_[id].cohorts.begin()->second;
}

// Withdrawals can only lower a queue's rank. They leave it as it is if the first that remains has the same priority.
std::optional<CohortId> FairOrder::FirstWanted(QueueId id, absl::FunctionRef<bool(CohortId)> is_wanted) {
  Line& line = lines_[id];
  if (line.unwanted_in == wants_) return CohortId{};
  if (!line.cohorts.empty() && !line.children.empty()) return std::nullopt;
  for (const auto& [turn, cohort] : line.cohorts) {
    if (turn.early_priority != line.cohorts.begin()->first.early_priority) return std::nullopt;
    if (is_wanted(cohort)) return cohort;
  }
  for (const auto& [rank, child] : line.children) {
    if (rank.early_priority != line.children.begin()->first.early_priority) return std::nullopt;
    if (const std::optional<CohortId> found = FirstWanted(child, is_wanted); found != CohortId{}) return found;
  }
  if (line.rank) line.unwanted_in = wants_;
  return CohortId{};
}

FairOrder::Rank FairOrder::RankOf(const State& state, QueueId id) const {
  const Queue& queue = state.queues[id];
  const Line& line = lines_[id];
  // Where priority comes first, it is that of the ask that would be placed, so one that cannot be lifts nobody.
  int64_t priority = queue.pending_priorities.empty() ? 0 : queue.pending_priorities.rbegin()->first;
  if (queue.policy.priority_first) {
    const int64_t first = line.ChildGoesFirst() ? line.children.begin()->first.early_priority
                                                : line.cohorts.begin()->first.early_priority;
    priority = CarryPriority(queue.policy, static_cast<int32_t>(-first));
  }
  Rank rank{.share = QueueShare(state, id), .pending = -PendingWeight(state, id), .name = queue.short_name};
  (state.queues[queue.parent].policy.priority_first ? rank.early_priority : rank.late_priority) = -priority;
  return rank;
}

void FairOrder::Repair(const State& state, QueueId id) {
  lines_[id].unwanted_in = 0;
  if (!lines_[id].rank && lines_[id].empty()) return;
  std::optional<Rank> rank;
  if (!lines_[id].empty()) rank = RankOf(state, id);
  const std::optional<Rank> old_rank = std::exchange(lines_[id].rank, rank);
  const QueueId parent = state.queues[id].parent;
  auto& siblings = lines_[parent].children;
  if (old_rank) siblings.erase(*old_rank);
  if (rank) siblings.emplace(*std::move(rank), id);
  stale_.Insert(parent);
}

}  // namespace berth
