#pragma once

#include <optional>
#include <string>
#include <utility>

#include "absl/container/btree_map.h"
#include "core/model/state.h"
#include "core/queues/turn.h"

namespace berth {

// Whose turn it is, among the cohorts on offer. Sibling queues go by the priority of their first ask, then by lower
// dominant share, then by name. A change is repaired along its one path to the root.
class FairOrder {
 public:
  void Offer(QueueId leaf, const Turn& turn, CohortId cohort);
  void Withdraw(const State& state, QueueId leaf, const Turn& turn);

  void UseChanged(QueueId leaf) { stale_.Insert(leaf); }
  void CapacityChanged() { all_stale_ = true; }

  // None if nothing is on offer.
  CohortId First(const State& state);

 private:
  struct Rank {
    int64_t negated_priority = 0;
    double share = 0;
    std::string name;

    friend std::partial_ordering operator<=>(const Rank&, const Rank&) = default;
  };

  // Lists only what has something on offer.
  struct Line {
    absl::btree_map<Turn, CohortId> cohorts;
    absl::btree_map<Rank, QueueId> children;
    std::optional<Rank> rank;  // Under which its parent lists it.
  };

  void Repair(const State& state, QueueId leaf);

  Column<QueueId, Line> lines_;
  IdSet<QueueId> stale_;
  bool all_stale_ = false;
};

}  // namespace berth
