#include "core/preemption/agenda.h"

namespace berth {
namespace {

constexpr Nanos kLeastPause = kSecond / 5;
// A unit takes about 10 ns, so fruitless attempts take about a twentieth of the time at most.
constexpr Nanos kPausePerEffort = 200;

}  // namespace

void Agenda::Add(const Backlog& backlog, CohortId id) {
  const Cohort& cohort = backlog.cohorts()[id];
  if (status_[id] != Status::kUntried || cohort.key.never_preempts || cohort.key.reserved_ask) return;
  status_[id] = Status::kListed;
  entries_.insert(entry_of_[id] = {-int64_t{cohort.key.priority}, cohort.asks.begin()->first, id});
}

void Agenda::Drop(CohortId id) {
  if (std::exchange(status_[id], Status::kUntried) == Status::kListed) entries_.erase(entry_of_[id]);
}

void Agenda::Failed(CohortId id, int64_t effort) {
  Drop(id);
  status_[id] = Status::kFailed;
  failed_effort_ += effort;
}

void Agenda::NoteChange(Nanos now) { WakeAt(now + std::max(kLeastPause, failed_effort_ * kPausePerEffort)); }

bool Agenda::BeginRound(const Backlog& backlog, Nanos now) {
  if (round_at_ > now) return false;
  round_at_ = kNever;
  failed_effort_ = 0;
  for (const CohortId id : backlog.cohorts()) {
    if (status_[id] == Status::kFailed) status_[id] = Status::kUntried;
    Add(backlog, id);
  }
  return true;
}

}  // namespace berth
