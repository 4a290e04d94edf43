#pragma once

#include <cstdint>
#include <optional>

#include "core/engine/watchlist.h"
#include "core/model/effort.h"
#include "core/model/refusal.h"
#include "core/model/state.h"
#include "core/placement/node_finder.h"
#include "core/queues/backlog.h"

namespace berth {

// Chooses the first ask in fair order that fits, and its node, without trying again what cannot have come to fit.
//
// A shape that no node fits is stuck. Its cohorts are passed over, and parked once that has cost as much as parking.
// The search ends as soon as every cohort on offer is stuck, so a deep backlog is not walked. Freed room revives the
// shapes that fit it, and they are tried on those nodes alone; the watchlist revives those that depend on other tasks.
// A cohort that a quota refuses is parked on that quota, until it loosens.
class Dispatcher {
 public:
  struct Choice {
    TaskId ask;
    NodeId node;  // None for the envoy of a gang, which the caller must park or remove.
  };

  // Returns the ask's cohort.
  CohortId AddAsk(const State& state, TaskId ask);
  // Returns whether its cohort has gone with it.
  bool RemoveAsk(const State& state, TaskId ask);

  // An envoy is on offer when it is added. These ignore one that is not in the backlog.
  void ParkEnvoy(const State& state, TaskId envoy);
  void OfferEnvoy(const State& state, TaskId envoy);
  [[nodiscard]] bool IsOnOffer(TaskId ask) const {
    return backlog_.CohortOf(ask) && backlog_.cohorts()[backlog_.CohortOf(ask)].offered_at;
  }

  // For declared nodes. An edit is RemoveNode before the change and AddNode after it.
  void AddNode(const State& state, NodeId node);
  void RemoveNode(const State& state, NodeId node);
  // Call after a node's load has changed.
  void RoomTaken(const State& state, NodeId node);
  void RoomFreed(const State& state, NodeId node);
  // Call after what an application in a queue uses or waits for has changed, and if its quotas may allow more.
  void ApplicationChanged(const State& state, ApplicationId id) { backlog_.ApplicationChanged(state, id); }
  void QuotasLoosened(const State& state, AccountId account);

  // Nothing if no ask fits or the effort is spent; HasWork tells which.
  std::optional<Choice> Next(const State& state, Effort& effort);
  [[nodiscard]] bool HasWork() const {
    return hopeful_cohorts_ > 0 || !opened_.empty() || !loosened_.empty() || watchlist_.HasWoken();
  }

  // Empty if the cohort's asks fit, and for an envoy.
  [[nodiscard]] Refusals Explain(const State& state, CohortId id, Effort& effort) const;
  // Grows by one each time that the cohort is tried and refused. Only differences mean anything.
  [[nodiscard]] uint32_t TimesRefused(CohortId id) const {
    return refused_by_quotas_[id] + counts_[backlog_.cohorts()[id].key.shape].refused;
  }
  // Names the budget that kept preemption from helping the cohort, or none. Returns whether that is news.
  bool BlameBudget(CohortId cohort, const std::string& budget) {
    return std::exchange(blamed_[cohort], budget) != budget;
  }

  Watchlist& watchlist() { return watchlist_; }
  NodeFinder& finder() { return finder_; }
  [[nodiscard]] const NodeFinder& finder() const { return finder_; }
  [[nodiscard]] const Backlog& backlog() const { return backlog_; }

 private:
  friend struct Reflection;

  struct ShapeCount {
    uint32_t cohorts = 0;
    uint32_t offered = 0;
    uint32_t refused = 0;
    uint64_t passed_over = 0;  // Its cohorts, since it last got stuck.
  };

  void Offer(const State& state, CohortId cohort);
  // Whether the cohort is to be tried or parked.
  bool DeservesALook(CohortId id);
  void Park(const State& state, CohortId cohort);
  void Stick(const State& state, ShapeId shape);
  void Revive(const State& state, ShapeId shape, Effort& effort);
  void ReviveForOpenedNodes(const State& state, Effort& effort);
  void WakeForLoosenedQuotas(const State& state, Effort& effort);
  // Whether one of the opened nodes could hold the shape if it were empty.
  bool WasWorthATry(const State& state, ShapeId shape, Effort& effort);
  void StickRevivedThatNoLongerFit(const State& state, Effort& effort);

  NodeFinder finder_;
  Backlog backlog_;

  Column<ShapeId, ShapeCount> counts_;
  Membership<ShapeId, CohortId> parked_;
  Membership<QuotaId, CohortId> over_quota_;
  IdSet<QuotaId> loosened_;
  Column<CohortId, uint32_t> refused_by_quotas_;
  Column<CohortId, std::string> blamed_;
  size_t hopeful_cohorts_ = 0;  // On offer, with a shape that is not stuck.

  IdSet<ShapeId> stuck_;
  Watchlist watchlist_;     // Of the stuck shapes.
  IdSet<NodeId> opened_;    // Gained room or were edited since the stuck shapes were last looked at.
  IdSet<ShapeId> revived_;  // Can fit only on the nodes of reviving_.
  IdSet<NodeId> reviving_;
  bool room_taken_ = false;  // Since the revived shapes were last looked at.
};

}  // namespace berth
