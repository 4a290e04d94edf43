#pragma once

#include <optional>
#include <string>

#include "absl/container/btree_map.h"
#include "absl/functional/function_ref.h"
#include "core/model/state.h"
#include "core/queues/turn.h"

namespace berth {

// Whose turn it is, among the cohorts on offer. Sibling queues go by priority, then by lower share (or these two the
// other way round), then by more waiting, then by name. A change is repaired along its one path to the root.
class FairOrder {
 public:
  void Offer(QueueId leaf, const Turn& turn, CohortId cohort);
  void Withdraw(const State& state, QueueId leaf, const Turn& turn);

  // Call when what the queue uses or waits for has changed.
  void QueueChanged(const State& state, QueueId id);
  void CapacityChanged() { all_stale_ = true; }
  // Call when a cohort on offer that was not wanted may be wanted now.
  void WantedMore() { ++wants_; }

  // The cohort whose turn it would be if those that are not wanted were withdrawn. Where withdrawing them would change
  // a priority, it is instead the first of all, wanted or not. None if nothing is on offer.
  CohortId First(const State& state, absl::FunctionRef<bool(CohortId)> is_wanted);

 private:
  friend struct Reflection;

  struct Rank {
    int64_t early_priority = 0;  // Priorities and the pending weight are negated.
    double share = 0;
    int64_t late_priority = 0;
    double pending = 0;
    std::string name;

    friend std::partial_ordering operator<=>(const Rank&, const Rank&) = default;
  };

  // Lists only what has something on offer. It has both kinds only after a reload made a leaf a parent or the reverse.
  struct Line {
    absl::btree_map<Turn, CohortId> cohorts;
    absl::btree_map<Rank, QueueId> children;
    std::optional<Rank> rank;  // Under which its parent lists it.
    uint64_t unwanted_in = 0;  // The value of `wants_` for which nothing below is wanted.

    [[nodiscard]] bool empty() const { return cohorts.empty() && children.empty(); }
    [[nodiscard]] bool ChildGoesFirst() const;
  };

  [[nodiscard]] Rank RankOf(const State& state, QueueId id) const;
  // None if nothing below the queue is wanted, and nullopt if the present ranks cannot tell.
  [[nodiscard]] std::optional<CohortId> FirstWanted(QueueId id, absl::FunctionRef<bool(CohortId)> is_wanted);
  // Lists the queue anew in its parent's line.
  void Repair(const State& state, QueueId id);

  Column<QueueId, Line> lines_;
  IdSet<QueueId> stale_;
  bool all_stale_ = false;
  uint64_t wants_ = 1;
};

}  // namespace berth
