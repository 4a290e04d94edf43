#include "core/queues/backlog.h"

namespace berth {
namespace {

Turn TurnOf(const State& state, TaskId ask) {
  const Task& task = state.tasks[ask];
  const Application& application = state.applications[task.application];
  return {-int64_t{task.priority}, application.create_time, application.sequence, task.create_time, task.sequence};
}

}  // namespace

std::pair<CohortId, bool> Backlog::Add(const State& state, TaskId ask) {
  const QueueId leaf = QueueOf(state, ask);
  const ShapeId shape = state.tasks[ask].shape;
  const auto [entry, added] = cohort_ids_.try_emplace({leaf, shape});
  if (added) {
    entry->second = cohorts_.Add();
    cohorts_[entry->second] = {.leaf = leaf, .shape = shape};
  }
  const CohortId id = entry->second;
  cohort_of_[ask] = id;
  cohorts_[id].asks.emplace(TurnOf(state, ask), ask);
  if (cohorts_[id].offered_at) Offer(state, id);
  return {id, added};
}

void Backlog::Remove(const State& state, TaskId ask) {
  const CohortId id = std::exchange(cohort_of_[ask], {});
  Cohort& cohort = cohorts_[id];
  cohort.asks.erase(TurnOf(state, ask));
  if (cohort.offered_at && !cohort.asks.empty()) Offer(state, id);
}

void Backlog::Drop(CohortId id) {
  cohort_ids_.erase({cohorts_[id].leaf, cohorts_[id].shape});
  cohorts_.Remove(id);
}

void Backlog::Offer(const State& state, CohortId id) {
  Cohort& cohort = cohorts_[id];
  const Turn& turn = cohort.asks.begin()->first;
  if (cohort.offered_at == turn) return;
  order_.Offer(cohort.leaf, turn, id);
  if (cohort.offered_at) order_.Withdraw(state, cohort.leaf, *cohort.offered_at);
  cohort.offered_at = turn;
}

void Backlog::Park(const State& state, CohortId id) {
  Cohort& cohort = cohorts_[id];
  if (const std::optional<Turn> turn = std::exchange(cohort.offered_at, std::nullopt)) {
    order_.Withdraw(state, cohort.leaf, *turn);
  }
}

}  // namespace berth
