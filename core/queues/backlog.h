#pragma once

#include <optional>
#include <utility>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "core/model/state.h"
#include "core/queues/fair_order.h"
#include "core/queues/turn.h"

namespace berth {

// The asks of one leaf queue and one shape. Whatever refuses one of them refuses all, so they are parked, woken and
// explained together, however many they are.
struct Cohort {
  QueueId leaf;
  ShapeId shape;
  absl::btree_map<Turn, TaskId> asks;
  std::optional<Turn> offered_at;  // Absent while it is parked.
};

// The waiting asks, in cohorts and in fair order. Nothing that decides an ask's turn or cohort may change while it is
// here.
class Backlog {
 public:
  // Also says whether the cohort is new; a new one is parked.
  std::pair<CohortId, bool> Add(const State& state, TaskId ask);
  // A cohort that this leaves empty must be parked and then dropped.
  void Remove(const State& state, TaskId ask);
  void Drop(CohortId id);

  void Offer(const State& state, CohortId id);
  void Park(const State& state, CohortId id);

  FairOrder& order() { return order_; }
  [[nodiscard]] const Table<CohortId, Cohort>& cohorts() const { return cohorts_; }
  // None if the task is not here.
  [[nodiscard]] CohortId CohortOf(TaskId ask) const { return cohort_of_[ask]; }

 private:
  Table<CohortId, Cohort> cohorts_;
  absl::flat_hash_map<std::pair<QueueId, ShapeId>, CohortId> cohort_ids_;
  Column<TaskId, CohortId> cohort_of_;
  FairOrder order_;
};

}  // namespace berth
