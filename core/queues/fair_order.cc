#include "core/queues/fair_order.h"

#include "core/queues/queue_tree.h"

namespace berth {

void FairOrder::Offer(QueueId leaf, const Turn& turn, CohortId cohort) {
  lines_[leaf].cohorts.emplace(turn, cohort);
  stale_.Insert(leaf);
}

void FairOrder::Withdraw(const State& state, QueueId leaf, const Turn& turn) {
  lines_[leaf].cohorts.erase(turn);
  stale_.Insert(leaf);
  // An empty queue may be removed before the next repair, so it leaves its parent's line now.
  if (lines_[leaf].cohorts.empty()) Repair(state, leaf);
}

CohortId FairOrder::First(const State& state) {
  if (std::exchange(all_stale_, false)) {
    for (const QueueId queue : state.queues) stale_.Insert(queue);
  }
  while (!stale_.empty()) {
    const QueueId queue = stale_.Pop();
    if (lines_[queue].rank || !lines_[queue].cohorts.empty()) Repair(state, queue);
  }
  QueueId queue = state.root;
  while (!lines_[queue].children.empty()) queue = lines_[queue].children.begin()->second;
  return lines_[queue].cohorts.empty() ? CohortId{} : lines_[queue].cohorts.begin()->second;
}

void FairOrder::Repair(const State& state, QueueId leaf) {
  for (QueueId queue = leaf; queue != state.root; queue = state.queues[queue].parent) {
    const Line& line = lines_[queue];
    std::optional<Rank> rank;
    if (!line.cohorts.empty() || !line.children.empty()) {
      rank = Rank{.negated_priority = line.children.empty() ? line.cohorts.begin()->first.negated_priority
                                                            : line.children.begin()->first.negated_priority,
                  .share = DominantShare(state, queue),
                  .name = state.queues[queue].short_name};
    }
    const std::optional<Rank> old_rank = std::exchange(lines_[queue].rank, rank);
    auto& siblings = lines_[state.queues[queue].parent].children;
    if (old_rank) siblings.erase(*old_rank);
    if (rank) siblings.emplace(*std::move(rank), queue);
  }
}

}  // namespace berth
