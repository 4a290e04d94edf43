#include "k8shim/events/waiting_events.h"

#include <algorithm>
#include <utility>

namespace berth::k8shim {
namespace {

Event WaitingEvent(const Pod& pod, const Condition& cause) {
  return {.kind = "Pod",
          .space = pod.space,
          .name = pod.name,
          .uid = pod.uid,
          .warning = true,
          .action = "Scheduling",
          .reason = "FailedScheduling",
          .note = cause.message};
}

bool MayPass(const ApiResult& failure) {
  return failure.outcome == ApiResult::Outcome::kNotSent || failure.code == http::kTooManyRequests ||
         failure.MayHaveCommitted();
}

}  // namespace

void WaitingEvents::Note(const std::string& uid, std::shared_ptr<const Condition> cause, uint32_t repeats) {
  const auto [entry, first] = series_.try_emplace(uid);
  Series& series = entry->second;
  const absl::Time now = timers_.WallTime();
  const bool continues = !first && ((repeats > 0 && series.stands) || series.cause->HasCauseOf(*cause));
  if (!continues) {
    CancelTurn(series);
    series = {.occurrences = {.first = now, .serial = writer_.NextSerial(), .last = now}};
    // A shim before this one has told it.
    const std::shared_ptr<const Condition> shown = cache_.FindPod(uid)->condition;
    if (first && shown != nullptr && shown->HasCauseOf(*cause)) series.told = 1;
  } else if (repeats == 0) {
    series.before_repeats = series.occurrences.count + (series.tried ? 1 : 0);
  }
  if (const uint32_t count = series.before_repeats + repeats; count > series.occurrences.count) {
    series.occurrences.count = count;
    series.occurrences.last = now;
  }
  series.cause = std::move(cause);
  series.stands = true;
  series.tried = false;
  Advance(*entry);
}

void WaitingEvents::Withdraw(absl::string_view uid, bool tried) {
  const auto entry = series_.find(uid);
  if (entry == series_.end()) return;
  CancelTurn(entry->second);
  entry->second.stands = false;
  entry->second.tried |= tried;
}

void WaitingEvents::Forget(absl::string_view uid) {
  const auto entry = series_.find(uid);
  if (entry == series_.end()) return;
  CancelTurn(entry->second);
  series_.erase(entry);
}

bool WaitingEvents::HasCause(absl::string_view uid) const {
  const auto entry = series_.find(uid);
  return entry != series_.end() && entry->second.stands;
}

void WaitingEvents::CancelTurn(Series& series) {
  if (const auto ticket = std::exchange(series.ticket, std::nullopt)) writer_.Cancel(*ticket);
}

void WaitingEvents::Advance(Table::value_type& entry) {
  Series& series = entry.second;
  if (!series.stands || series.busy || series.ticket || series.occurrences.count <= series.told) return;
  const absl::Duration delay = series.next_write - timers_.Now();
  if (delay <= absl::ZeroDuration()) {
    const auto rank = series.told == 0 ? EventWriter::Rank::kNewCause : EventWriter::Rank::kRepeat;
    series.ticket = writer_.Await(rank, [this, &entry] { Write(entry); });
    return;
  }
  series.busy = true;
  timers_.After(delay, [this, uid = entry.first, serial = series.occurrences.serial] {
    if (Table::value_type* current = Resume(uid, serial)) Advance(*current);
  });
}

void WaitingEvents::Write(Table::value_type& entry) {
  Series& series = entry.second;
  const PodPtr pod = cache_.FindPod(entry.first);
  series.ticket.reset();
  series.busy = true;
  writer_.Send(series.exists ? UpdateSeriesRequest(pod->space, series.occurrences)
                             : CreateEventRequest(WaitingEvent(*pod, *series.cause), series.occurrences),
               [this, uid = entry.first, sent = series.occurrences](const ApiResult& result) {
                 if (Table::value_type* current = Resume(uid, sent.serial)) {
                   OnResult(current->second, sent.count, result);
                   Advance(*current);
                 } else if (!result.ok()) {
                   writer_.NoteOutdated();
                 }
               });
}

void WaitingEvents::OnResult(Series& series, uint32_t count, const ApiResult& result) {
  if (series.exists && result.code == http::kNotFound) {
    // Events expire, by default after an hour.
    series.exists = false;
  } else if (!series.exists && result.code == http::kConflict) {
    // An earlier try has committed after all.
    series.exists = true;
    series.told = std::max(series.told, 1U);
  } else if (!result.ok() && MayPass(result) && ++series.tries < kMaxTries) {
    const absl::Duration asked = std::min(result.retry_after.value_or(absl::ZeroDuration()), kUpdateInterval);
    series.next_write = timers_.Now() + std::max(absl::Seconds(1 << series.tries), asked);
  } else {
    if (!result.ok()) writer_.NoteFailure(result);
    series.exists |= result.ok();
    series.told = count;
    series.tries = 0;
    if (count > 1) series.next_write = timers_.Now() + kUpdateInterval;
  }
}

WaitingEvents::Table::value_type* WaitingEvents::Resume(const std::string& uid, uint64_t serial) {
  const auto entry = series_.find(uid);
  if (entry == series_.end() || entry->second.occurrences.serial != serial) return nullptr;
  entry->second.busy = false;
  return &*entry;
}

}  // namespace berth::k8shim
