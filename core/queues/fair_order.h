#pragma once

#include <optional>
#include <string>

#include "absl/container/btree_map.h"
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

  // None if nothing is on offer.
  CohortId First(const State& state);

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

    [[nodiscard]] bool empty() const { return cohorts.empty() && children.empty(); }
    [[nodiscard]] bool ChildGoesFirst() const;
  };

  [[nodiscard]] Rank RankOf(const State& state, QueueId id) const;
  // Lists the queue anew in its parent's line.
  void Repair(const State& state, QueueId id);

  Column<QueueId, Line> lines_;
  IdSet<QueueId> stale_;
  bool all_stale_ = false;
};

}  // namespace berth
