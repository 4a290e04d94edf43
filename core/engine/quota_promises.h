#pragma once

#include <vector>

#include "core/model/effort.h"
#include "core/model/refusal.h"
#include "core/queues/backlog.h"
#include "core/queues/limits.h"

namespace berth {

// Of the asks that wait for nodes, picks as many as their quotas would let run together. Only those are told that they
// need a node, so that an autoscaler buys none that would stay empty. It changes no placement.
class QuotaPromises {
 public:
  struct Outcome {
    Refusals for_the_rest;        // Empty if no ask of the cohort is left over.
    std::vector<TaskId> changed;  // Asks that gained or lost their promise.
    bool shrank = false;          // Another cohort may now get more.
  };

  // Promises the cohort's first asks what other cohorts have left, or nothing if it needs no node.
  Outcome Renew(const State& state, const Backlog& backlog, CohortId id, bool needs_node, Effort& effort);
  // Promises some more of its asks, in their order, and says what refuses the rest. Costs nothing for the others.
  Refusals Extend(const State& state, const Backlog& backlog, CohortId id, const std::vector<TaskId>& asks);
  // Call before the ask leaves the backlog.
  void Withdraw(const State& state, const Backlog& backlog, TaskId ask);
  [[nodiscard]] bool Includes(TaskId ask) const { return static_cast<bool>(promised_.OwnerOf(ask)); }

 private:
  friend struct Reflection;

  // Says what refuses it, if anything does.
  Refusals Promise(const State& state, const Cohort& cohort, CohortId id, TaskId ask);
  void Count(const State& state, const Cohort& cohort, TaskId ask, int sign);

  Membership<CohortId, TaskId> promised_;
  Column<QuotaId, Ahead> ahead_;
  Column<ApplicationId, uint32_t> starting_asks_;  // Promised asks of an application that has not started.
};

}  // namespace berth
