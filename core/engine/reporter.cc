#include "core/engine/reporter.h"

#include <algorithm>

namespace berth {
namespace {

constexpr size_t kAsksPerNotice = 1000;
constexpr uint64_t kEffortPerAsk = 10;
// A unit takes about 10 ns, so this pause keeps reviews of even a huge backlog near a twentieth of the time.
constexpr Nanos kPausePerEffort = 200;

std::string CauseOf(const Refusals& refusals) {
  std::string cause;
  for (const Refusal& refusal : refusals) {
    cause += static_cast<char>(refusal.rule);
    for (const std::string* name : {&refusal.subject, &refusal.queue, &refusal.user, &refusal.group}) {
      AppendToKey(*name, cause);
    }
  }
  return cause;
}

}  // namespace

void Reporter::AddAsk(CohortId cohort, TaskId ask) {
  if (!untold_.OwnerOf(ask)) untold_.Add(cohort, ask);
  untold_cohorts_.Insert(cohort);
}

void Reporter::RemoveAsk(const State& state, const Backlog& backlog, TaskId ask) {
  promises_.Withdraw(state, backlog, ask);
  MarkTold(backlog.CohortOf(ask), ask);
}

void Reporter::MarkTold(CohortId cohort, TaskId ask) {
  untold_.Remove(ask);
  if (untold_.Of(cohort).empty()) untold_cohorts_.Erase(cohort);
}

void Reporter::NoteChange(Nanos now) {
  if (review_at_ == kNever) review_at_ = now + std::max(kSecond, review_effort_ * kPausePerEffort);
}

void Reporter::Report(const State& state, const Dispatcher& dispatcher, bool settled, Nanos now, Effort& effort,
                      std::vector<Waiting>& out) {
  while (settled && !untold_cohorts_.empty() && !effort.Exhausted()) {
    const CohortId cohort = untold_cohorts_.ids().back();
    if (ReportCohort(state, dispatcher, cohort, Pass::kNewcomers, now, effort, out)) untold_cohorts_.Erase(cohort);
  }
  Review(state, dispatcher, now, effort, out);
}

void Reporter::Review(const State& state, const Dispatcher& dispatcher, Nanos now, Effort& effort,
                      std::vector<Waiting>& out) {
  if (!review_cursor_ && review_at_ <= now) {
    review_at_ = kNever;
    review_cursor_ = 0;
    review_effort_ = 0;
  }
  const int64_t spent_before = effort.spent();
  while (review_cursor_ && !effort.Exhausted()) {
    const CohortId cohort = dispatcher.backlog().cohorts().FirstFrom(*review_cursor_);
    if (!cohort) {
      review_cursor_.reset();
    } else if (ReportCohort(state, dispatcher, cohort, Pass::kReview, now, effort, out)) {
      review_cursor_ = cohort.index + 1;
    }
  }
  review_effort_ += effort.spent() - spent_before;
}

bool Reporter::ReportCohort(const State& state, const Dispatcher& dispatcher, CohortId id, Pass pass, Nanos now,
                            Effort& effort, std::vector<Waiting>& out) {
  effort.Spend(kEffortPerAsk);
  const Refusals refusals = dispatcher.Explain(state, id, effort);
  if (refusals.empty()) return true;
  // A few newcomers to a large cohort are added to its promises, unless that changes its cause.
  bool extended = pass == Pass::kNewcomers && NeedsNode(refusals) &&
                  2 * untold_.Of(id).size() < dispatcher.backlog().cohorts()[id].asks.size();
  QuotaPromises::Outcome promised;
  if (extended) {
    promised.for_the_rest = promises_.Extend(state, dispatcher.backlog(), id, untold_.Of(id));
    extended = CauseOf(refusals) + CauseOf(promised.for_the_rest) == told_cause_[id];
  }
  if (!extended) promised = promises_.Renew(state, dispatcher.backlog(), id, NeedsNode(refusals), effort);
  if (promised.shrank) NoteChange(now);
  for (const TaskId ask : promised.changed) AddAsk(id, ask);
  if (std::string cause = CauseOf(refusals) + CauseOf(promised.for_the_rest); cause != told_cause_[id]) {
    told_cause_[id] = std::move(cause);
    for (const auto& [seniority, ask] : dispatcher.backlog().cohorts()[id].asks) AddAsk(id, ask);
  }
  while (!untold_.Of(id).empty()) {
    const std::vector<TaskId>& untold = untold_.Of(id);
    const std::vector<TaskId> asks(untold.end() - std::ptrdiff_t(std::min(untold.size(), kAsksPerNotice)),
                                   untold.end());
    Waiting first{.refusals = refusals};
    Waiting rest{.refusals = promised.for_the_rest};
    for (const TaskId ask : asks) {
      (rest.refusals.empty() || promises_.Includes(ask) ? first : rest).asks.push_back(state.tasks[ask].name);
      MarkTold(id, ask);
    }
    for (Waiting* waiting : {&first, &rest}) {
      if (!waiting->asks.empty()) out.push_back(std::move(*waiting));
    }
    effort.Spend(asks.size() * kEffortPerAsk);
    if (effort.Exhausted()) break;
  }
  return untold_.Of(id).empty();
}

}  // namespace berth
