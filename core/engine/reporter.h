#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/engine/dispatcher.h"
#include "core/engine/quota_promises.h"
#include "core/model/decisions.h"
#include "core/model/effort.h"
#include "core/model/state.h"

namespace berth {

// Tells the shim why the backlog's asks wait: each ask once, and again when its cause changes. A cause is the rules
// and their subjects, without the numbers. While nothing changes it does nothing.
// Further refusals for the same cause are told as repeats: the first at once, and then at most one a minute.
class Reporter {
 public:
  struct Series {
    uint32_t count = 0;  // Zero until the ask has been told of its cause.
    Nanos since = 0;
  };

  void AddAsk(CohortId cohort, TaskId ask);
  void RemoveAsk(const State& state, const Backlog& backlog, TaskId ask);
  // Call whenever a cause may have changed, to have all of them reviewed soon.
  void NoteChange(Nanos now);

  // `settled` says that the dispatcher has nothing left to place, so that every waiting ask is refused.
  void Report(const State& state, const Dispatcher& dispatcher, bool settled, Nanos now, Effort& effort,
              std::vector<Waiting>& out);

  [[nodiscard]] bool HasWork(bool settled, Nanos now) const {
    return (settled && !untold_cohorts_.empty()) || review_cursor_ || NextDeadline() <= now;
  }
  [[nodiscard]] Series SeriesOf(const Dispatcher& dispatcher, TaskId ask) const;
  [[nodiscard]] Nanos NextDeadline() const { return std::min(review_at_, repeat_at_); }

 private:
  friend struct Reflection;

  enum class Pass : uint8_t { kNewcomers, kReview };

  // `first` and `last` are the cohort's TimesRefused when the ask was told.
  struct Told {
    Nanos since = 0;
    uint32_t first = 0;
    uint32_t last = 0;
  };
  struct Repeats {
    uint32_t told = 0;
    Nanos next = 0;
  };

  void MarkUntold(CohortId cohort, TaskId ask);
  void MarkRepeats(const Cohort& cohort, CohortId id, uint32_t refused, Nanos now, Effort& effort);
  // Tells the last few of the cohort's untold asks.
  void TellSome(const State& state, CohortId id, const Refusals& refusals, const Refusals& for_the_rest,
                uint32_t refused, Nanos now, Effort& effort, std::vector<Waiting>& out);
  // Returns false if the effort ran out before all of the cohort's asks were told.
  bool ReportCohort(const State& state, const Dispatcher& dispatcher, CohortId id, Pass pass, Nanos now, Effort& effort,
                    std::vector<Waiting>& out);
  void MarkTold(CohortId cohort, TaskId ask);
  void Review(const State& state, const Dispatcher& dispatcher, Nanos now, Effort& effort, std::vector<Waiting>& out);

  Membership<CohortId, TaskId> untold_;
  IdSet<CohortId> untold_cohorts_;
  Column<CohortId, std::string> told_cause_;
  Column<TaskId, Told> told_;
  Column<CohortId, Repeats> repeats_;
  Nanos repeat_at_ = kNever;  // When a review is to tell the repeats that were held back.
  QuotaPromises promises_;

  Nanos review_at_ = kNever;
  std::optional<uint32_t> review_cursor_;  // The next cohort of the review under way.
  int64_t review_effort_ = 0;              // Of the last review, or so far of this one.
};

}  // namespace berth
