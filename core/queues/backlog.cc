#include "core/queues/backlog.h"

namespace berth {
namespace {

Seniority SeniorityOf(const State& state, TaskId ask) {
  const Task& task = state.tasks[ask];
  const Application& application = state.applications[task.application];
  return {application.spec.create_time, application.sequence, task.create_time, task.sequence};
}

CohortKey KeyOf(const State& state, TaskId ask) {
  const Task& task = state.tasks[ask];
  const Application& application = state.applications[task.application];
  return {
      .account = application.account,
      .shape = task.variant,
      .priority = task.priority,
      .never_preempts = task.preemption.never_preempts,
      .pinned = task.preemption.pinned,
      .starts_application = !application.started && LimitsApplications(state, application.account),
      .fair_application = state.queues[application.queue].policy.fair_applications ? task.application : ApplicationId{},
      .reserved_ask = task.reserved_on ? ask : TaskId{},
      .envoy = task.role == Role::kEnvoy ? ask : TaskId{}};
}

Turn TurnOf(const State& state, const Cohort& cohort) {
  Turn turn{.seniority = cohort.asks.begin()->first};
  const bool priority_first = state.queues[cohort.leaf].policy.priority_first;
  (priority_first ? turn.early_priority : turn.late_priority) = -int64_t{cohort.key.priority};
  if (cohort.key.fair_application) {
    turn.shares = SharesOf(state, cohort.key.fair_application);
  } else {
    turn.application_time = turn.seniority.application_time;
  }
  return turn;
}

// A deep backlog lies outside the processor's caches. This fetches the names of the next ask and the row of the one
// after it, while other cohorts have their turns.
void PrefetchNextAsks(const State& state, const Cohort& cohort) {
  if (cohort.asks.size() < 2) return;
  const Task& next = state.tasks[cohort.asks.begin()->second];
  __builtin_prefetch(next.name.data());
  __builtin_prefetch(next.display_name.data());
  state.tasks.Prefetch(std::next(cohort.asks.begin())->second);
}

}  // namespace

std::pair<CohortId, bool> Backlog::Add(const State& state, TaskId ask) {
  const CohortKey key = KeyOf(state, ask);
  const auto [entry, added] = cohort_ids_.try_emplace(key);
  if (added) {
    entry->second = cohorts_.Add();
    cohorts_[entry->second] = {.key = key, .leaf = QueueOf(state, ask)};
    if (key.fair_application) fair_cohorts_.Add(key.fair_application, entry->second);
  }
  const CohortId id = entry->second;
  Cohort& cohort = cohorts_[id];
  cohort_of_[ask] = id;
  const auto position = cohort.asks.emplace_hint(cohort.asks.end(), SeniorityOf(state, ask), ask);
  if (cohort.offered_at && position == cohort.asks.begin()) Offer(state, id);
  return {id, added};
}

void Backlog::Remove(const State& state, TaskId ask) {
  const CohortId id = std::exchange(cohort_of_[ask], {});
  Cohort& cohort = cohorts_[id];
  const auto first = cohort.asks.begin();
  cohort.asks.erase(first->second == ask ? first : cohort.asks.find(SeniorityOf(state, ask)));
  PrefetchNextAsks(state, cohort);
  if (cohort.offered_at && !cohort.asks.empty()) Offer(state, id);
}

void Backlog::Drop(CohortId id) {
  cohort_ids_.erase(cohorts_[id].key);
  fair_cohorts_.Remove(id);
  cohorts_.Remove(id);
}

void Backlog::Offer(const State& state, CohortId id) {
  Cohort& cohort = cohorts_[id];
  const Turn turn = TurnOf(state, cohort);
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

void Backlog::ApplicationChanged(const State& state, ApplicationId id) {
  order_.QueueChanged(state, state.applications[id].queue);
  if (!fair_cohorts_.Of(id).empty()) moved_applications_.Insert(id);
}

CohortId Backlog::First(const State& state, absl::FunctionRef<bool(CohortId)> is_wanted, Effort& effort) {
  while (!moved_applications_.empty()) {
    for (const CohortId cohort : fair_cohorts_.Of(moved_applications_.Pop())) {
      if (cohorts_[cohort].offered_at) Offer(state, cohort);
      effort.Spend(10);
    }
  }
  return order_.First(state, is_wanted);
}

}  // namespace berth
