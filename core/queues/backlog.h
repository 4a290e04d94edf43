#pragma once

#include <optional>
#include <utility>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "core/model/effort.h"
#include "core/model/state.h"
#include "core/queues/fair_order.h"
#include "core/queues/limits.h"
#include "core/queues/turn.h"

namespace berth {

// All that decides whether an ask is refused and what it may preempt, apart from its age.
struct CohortKey {
  AccountId account;
  ShapeId shape;  // The variant.
  int32_t priority = 0;
  bool never_preempts = false;
  bool pinned = false;
  bool starts_application = false;  // Set only where a limit on applications cares.
  ApplicationId fair_application;   // Set in a fair queue, where each application has a share of its own.
  TaskId reserved_ask;              // An ask with a reservation is alone in its cohort.
  TaskId envoy;                     // So is the envoy of a gang.

  friend bool operator==(const CohortKey&, const CohortKey&) = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const CohortKey& key) {
    return Hash::combine(std::move(hash), key.account, key.shape, key.priority, key.fair_application, key.reserved_ask,
                         key.envoy);
  }
};

// Asks with the same key. Whatever refuses one of them refuses all, so they are parked, woken and explained together,
// however many they are.
struct Cohort {
  CohortKey key;
  QueueId leaf;
  absl::btree_map<Seniority, TaskId> asks;
  std::optional<Turn> offered_at;  // Absent while it is parked.
};

inline Demand DemandOf(const State& state, const Cohort& cohort) {
  return {state.shapes[cohort.key.shape].request, cohort.key.starts_application,
          static_cast<bool>(cohort.key.reserved_ask)};
}

// The waiting asks, in cohorts and in fair order. Nothing that decides an ask's seniority or cohort may change while it
// is here.
class Backlog {
 public:
  // Also says whether the cohort is new; a new one is parked.
  std::pair<CohortId, bool> Add(const State& state, TaskId ask);
  // A cohort that this leaves empty must be parked and then dropped.
  void Remove(const State& state, TaskId ask);
  void Drop(CohortId id);

  void Offer(const State& state, CohortId id);
  void Park(const State& state, CohortId id);

  // Call when what an application in a queue uses or waits for has changed.
  void ApplicationChanged(const State& state, ApplicationId id);

  void CapacityChanged() { order_.CapacityChanged(); }
  void WantedMore() { order_.WantedMore(); }

  // As FairOrder::First.
  CohortId First(const State& state, absl::FunctionRef<bool(CohortId)> is_wanted, Effort& effort);
  [[nodiscard]] const Table<CohortId, Cohort>& cohorts() const { return cohorts_; }
  // None if the task is not here.
  [[nodiscard]] CohortId CohortOf(TaskId ask) const { return cohort_of_[ask]; }

 private:
  friend struct Reflection;

  Table<CohortId, Cohort> cohorts_;
  absl::flat_hash_map<CohortKey, CohortId> cohort_ids_;
  Column<TaskId, CohortId> cohort_of_;
  Membership<ApplicationId, CohortId> fair_cohorts_;
  IdSet<ApplicationId> moved_applications_;  // Whose shares have changed since their cohorts were offered.
  FairOrder order_;
};

}  // namespace berth
