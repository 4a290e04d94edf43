#include "core/engine/reporter.h"

#include <algorithm>
#include <map>

namespace berth {
namespace {

constexpr Nanos kRepeatInterval = 60 * kSecond;
constexpr size_t kAsksPerNotice = 1000;
constexpr uint64_t kEffortPerAsk = 10;
// A unit takes about 10 ns, so this pause keeps reviews of even a huge backlog near a twentieth of the time.
constexpr Nanos kPausePerEffort = 200;

}  // namespace

void Reporter::AddAsk(CohortId cohort, TaskId ask) {
  told_[ask] = {};
  MarkUntold(cohort, ask);
}

void Reporter::MarkUntold(CohortId cohort, TaskId ask) {
  if (!untold_.OwnerOf(ask)) untold_.Add(cohort, ask);
  untold_cohorts_.Insert(cohort);
}

Reporter::Series Reporter::SeriesOf(const Dispatcher& dispatcher, TaskId ask) const {
  const CohortId cohort = dispatcher.backlog().CohortOf(ask);
  if (!cohort || told_[ask].since == 0) return {};
  return {1 + dispatcher.TimesRefused(cohort) - told_[ask].first, told_[ask].since};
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
  if (!review_cursor_ && NextDeadline() <= now) {
    review_at_ = repeat_at_ = kNever;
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
  const Cohort& cohort = dispatcher.backlog().cohorts()[id];
  // A few newcomers to a large cohort are added to its promises, unless that changes its cause.
  bool extended = pass == Pass::kNewcomers && NeedsNode(refusals) && 2 * untold_.Of(id).size() < cohort.asks.size();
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
    for (const auto& [seniority, ask] : cohort.asks) AddAsk(id, ask);
  }
  const uint32_t refused = dispatcher.TimesRefused(id);
  if (untold_.Of(id).size() == cohort.asks.size() && told_[untold_.Of(id).front()].since == 0) repeats_[id] = {refused};
  if (pass == Pass::kReview) MarkRepeats(cohort, id, refused, now, effort);
  while (!untold_.Of(id).empty()) {
    TellSome(state, id, refusals, promised.for_the_rest, refused, now, effort, out);
    if (effort.Exhausted()) break;
  }
  return untold_.Of(id).empty();
}

void Reporter::MarkRepeats(const Cohort& cohort, CohortId id, uint32_t refused, Nanos now, Effort& effort) {
  Repeats& repeats = repeats_[id];
  if (repeats.told == refused) return;
  if (repeats.next > now) {
    repeat_at_ = std::min(repeat_at_, repeats.next);
    return;
  }
  repeats = {refused, now + kRepeatInterval};
  for (const auto& [seniority, ask] : cohort.asks) {
    if (told_[ask].last != refused) MarkUntold(id, ask);
  }
  effort.Spend(cohort.asks.size());
}

void Reporter::TellSome(const State& state, CohortId id, const Refusals& refusals, const Refusals& for_the_rest,
                        uint32_t refused, Nanos now, Effort& effort, std::vector<Waiting>& out) {
  const std::vector<TaskId>& untold = untold_.Of(id);
  const std::vector<TaskId> asks(untold.end() - std::ptrdiff_t(std::min(untold.size(), kAsksPerNotice)), untold.end());
  std::map<std::pair<bool, uint32_t>, std::vector<std::string>> groups;
  for (const TaskId ask : asks) {
    Told& told = told_[ask];
    if (told.since == 0) told = {now, refused};
    told.last = refused;
    groups[{!for_the_rest.empty() && !promises_.Includes(ask), refused - told.first}].push_back(state.tasks[ask].name);
    MarkTold(id, ask);
  }
  for (auto& [key, names] : groups) out.push_back({std::move(names), key.first ? for_the_rest : refusals, key.second});
  effort.Spend(asks.size() * kEffortPerAsk);
}

}  // namespace berth
