#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <tuple>

#include "core/model/nanos.h"
#include "core/queues/backlog.h"

namespace berth {

// Which cohorts to try preemption for, and when. A new one is tried at once. One that failed is tried again only in a
// round that follows a change, and rounds are spaced by what they cost.
class Agenda {
 public:
  // Call when a cohort gets an ask, and when it goes.
  void Add(const Backlog& backlog, CohortId id);
  void Drop(CohortId id);

  // The cohort of highest priority that is to be tried, or none. It stays until it is dropped or has failed.
  [[nodiscard]] CohortId First() const;
  void Failed(CohortId id, int64_t effort);
  // Cohorts of this priority or less keep their places, but are passed over.
  void SetFloor(std::optional<int32_t> priority) { floor_ = priority; }

  void NoteChange(Nanos now);
  void WakeAt(Nanos time) { round_at_ = std::min(round_at_, time); }
  // Returns whether one was due. None begins before the last has ended.
  bool BeginRound(const Backlog& backlog, Nanos now);
  [[nodiscard]] Nanos NextRound() const { return First() ? kNever : std::max(round_at_, rested_at_); }

 private:
  friend struct Reflection;

  using Entry = std::tuple<int64_t, Seniority, CohortId>;
  enum class Status : uint8_t { kUntried, kListed, kListedAgain, kFailed };

  void List(const Backlog& backlog, CohortId id, Status status);

  std::set<Entry> entries_;
  Column<CohortId, Entry> entry_of_;
  Column<CohortId, Status> status_;
  std::optional<int32_t> floor_;
  Nanos round_at_ = kNever;
  Nanos rested_at_ = 0;  // When the last round has been paid for.
};

}  // namespace berth
