#include "core/preemption/agenda.h"

namespace berth {
namespace {

constexpr Nanos kLeastPause = kSecond / 5;
// A unit takes about 10 ns, so fruitless attempts take about a twentieth of the time at most.
constexpr Nanos kPausePerEffort = 200;

}  // namespace

void Agenda::Add(const Backlog& backlog, CohortId id) {
  const CohortKey& key = backlog.cohorts()[id].key;
  if (status_[id] == Status::kUntried && !key.reserved_ask) List(backlog, id, Status::kListed);
}

void Agenda::List(const Backlog& backlog, CohortId id, Status status) {
  const Cohort& cohort = backlog.cohorts()[id];
  status_[id] = status;
  entries_.insert(entry_of_[id] = {-int64_t{cohort.key.priority}, cohort.asks.begin()->first, id});
}

void Agenda::Drop(CohortId id) {
  const Status status = std::exchange(status_[id], Status::kUntried);
  if (status == Status::kListed || status == Status::kListedAgain) entries_.erase(entry_of_[id]);
}

CohortId Agenda::First() const {
  if (entries_.empty()) return {};
  const auto& [negated_priority, seniority, id] = *entries_.begin();
  return floor_ && -negated_priority <= *floor_ ? CohortId{} : id;
}

void Agenda::Failed(CohortId id, int64_t effort) {
  if (status_[id] == Status::kListedAgain) rested_at_ += effort * kPausePerEffort;
  Drop(id);
  status_[id] = Status::kFailed;
}

void Agenda::NoteChange(Nanos now) { WakeAt(now + kLeastPause); }

bool Agenda::BeginRound(const Backlog& backlog, Nanos now) {
  if (NextRound() > now) return false;
  round_at_ = kNever;
  // A cheap round holds up no deadline.
  rested_at_ = now - kLeastPause;
  for (const CohortId id : backlog.cohorts()) {
    if (status_[id] == Status::kFailed) List(backlog, id, Status::kListedAgain);
  }
  return true;
}

}  // namespace berth
