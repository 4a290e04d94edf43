#include "core/engine/dispatcher.h"

#include "core/placement/relation_rules.h"
#include "core/reservation/reservation.h"

namespace berth {
namespace {

// With more nodes than this to try, the index is faster.
constexpr size_t kMostRevivingNodes = 32;
constexpr uint64_t kEffortPerCohort = 20;
// In a full cluster shapes stick and revive all the time, and parking a cohort costs about this many passes.
constexpr uint64_t kPassesPerParking = 64;

}  // namespace

CohortId Dispatcher::AddAsk(const State& state, TaskId ask) {
  const auto [cohort, added] = backlog_.Add(state, ask);
  if (added) {
    ++counts_[state.tasks[ask].variant].cohorts;
    Offer(state, cohort);
  }
  return cohort;
}

bool Dispatcher::RemoveAsk(const State& state, TaskId ask) {
  const CohortId cohort = backlog_.CohortOf(ask);
  backlog_.Remove(state, ask);
  if (!backlog_.cohorts()[cohort].asks.empty()) return false;
  Park(state, cohort);
  parked_.Remove(cohort);
  over_quota_.Remove(cohort);
  blamed_[cohort].clear();
  backlog_.Drop(cohort);
  const ShapeId shape = state.tasks[ask].variant;
  if (--counts_[shape].cohorts == 0) {
    if (stuck_.Contains(shape)) watchlist_.Remove(state, shape);
    stuck_.Erase(shape);
    revived_.Erase(shape);
    finder_.Forget(shape);
  }
  return true;
}

void Dispatcher::ParkEnvoy(const State& state, TaskId envoy) {
  if (IsOnOffer(envoy)) Park(state, backlog_.CohortOf(envoy));
}

void Dispatcher::OfferEnvoy(const State& state, TaskId envoy) {
  if (backlog_.CohortOf(envoy) && !IsOnOffer(envoy)) Offer(state, backlog_.CohortOf(envoy));
}

void Dispatcher::AddNode(const State& state, NodeId node) {
  finder_.AddNode(state, node);
  backlog_.CapacityChanged();
  opened_.Insert(node);
}

void Dispatcher::RemoveNode(const State& state, NodeId node) {
  finder_.RemoveNode(state, node);
  backlog_.CapacityChanged();
  opened_.Erase(node);
  reviving_.Erase(node);
}

void Dispatcher::RoomTaken(const State& state, NodeId node) {
  if (state.nodes[node].declared) finder_.UseChanged(state, node);
  room_taken_ = true;
}

void Dispatcher::RoomFreed(const State& state, NodeId node) {
  if (!state.nodes[node].declared) return;
  finder_.UseChanged(state, node);
  opened_.Insert(node);
}

void Dispatcher::QuotasLoosened(const State& state, AccountId account) {
  for (const QuotaId quota : state.accounts[account].quotas) {
    if (!over_quota_.Of(quota).empty()) loosened_.Insert(quota);
  }
}

std::optional<Dispatcher::Choice> Dispatcher::Next(const State& state, Effort& effort) {
  while (watchlist_.HasWoken()) Revive(state, watchlist_.PopWoken(), effort);
  if (!opened_.empty()) ReviveForOpenedNodes(state, effort);
  WakeForLoosenedQuotas(state, effort);
  while (hopeful_cohorts_ > 0 && !effort.Exhausted()) {
    effort.Spend(kEffortPerCohort);
    const auto is_wanted = [&](CohortId each) {
      effort.Spend(1);
      return DeservesALook(each);
    };
    const CohortId id = backlog_.First(state, is_wanted, effort);
    const Cohort& cohort = backlog_.cohorts()[id];
    const ShapeId shape = cohort.key.shape;
    if (cohort.key.envoy) return Choice{cohort.key.envoy};
    if (stuck_.Contains(shape)) {
      Park(state, id);
      parked_.Add(shape, id);
      continue;
    }
    if (const auto excess = CheckAccount(state, cohort.key.account, DemandOf(state, cohort), When::kNow)) {
      Park(state, id);
      over_quota_.Add(excess->quota, id);
      ++refused_by_quotas_[id];
      continue;
    }
    const bool revived = revived_.Contains(shape);
    const NodeId node =
        revived ? finder_.FindAmong(state, shape, reviving_.ids(), effort) : finder_.Find(state, shape, effort);
    if (node) return Choice{cohort.asks.begin()->second, node};
    Stick(state, shape);
    if (revived && std::exchange(room_taken_, false)) StickRevivedThatNoLongerFit(state, effort);
  }
  return std::nullopt;
}

bool Dispatcher::DeservesALook(CohortId id) {
  const CohortKey& key = backlog_.cohorts()[id].key;
  if (key.envoy || !stuck_.Contains(key.shape)) return true;
  ShapeCount& count = counts_[key.shape];
  return ++count.passed_over > kPassesPerParking * count.offered;
}

Refusals Dispatcher::Explain(const State& state, CohortId id, Effort& effort) const {
  const Cohort& cohort = backlog_.cohorts()[id];
  if (cohort.key.envoy) return {};
  if (const TaskId ask = cohort.key.reserved_ask) return {ExplainReservation(state, ask, state.tasks[ask].reserved_on)};
  const auto excess = CheckAccount(state, cohort.key.account, DemandOf(state, cohort), When::kNow);
  Refusals refusals = excess ? Refusals{ToRefusal(state, *excess)} : finder_.Explain(state, cohort.key.shape, effort);
  if (!refusals.empty() && !blamed_[id].empty()) refusals.push_back({Rule::kDisruptionBudget, blamed_[id]});
  return refusals;
}

void Dispatcher::WakeForLoosenedQuotas(const State& state, Effort& effort) {
  while (!loosened_.empty()) {
    const QuotaId quota = loosened_.Pop();
    effort.Spend(over_quota_.Of(quota).size());
    for (size_t i = over_quota_.Of(quota).size(); i-- > 0;) {
      const CohortId id = over_quota_.Of(quota)[i];
      if (CheckQuota(state, quota, DemandOf(state, backlog_.cohorts()[id]), When::kNow)) {
        ++refused_by_quotas_[id];
        continue;
      }
      over_quota_.Remove(id);
      Offer(state, id);
      effort.Spend(kEffortPerCohort);
    }
  }
}

void Dispatcher::Offer(const State& state, CohortId cohort) {
  const ShapeId shape = backlog_.cohorts()[cohort].key.shape;
  backlog_.Offer(state, cohort);
  ++counts_[shape].offered;
  if (!stuck_.Contains(shape)) ++hopeful_cohorts_;
}

void Dispatcher::Park(const State& state, CohortId cohort) {
  if (!backlog_.cohorts()[cohort].offered_at) return;
  const ShapeId shape = backlog_.cohorts()[cohort].key.shape;
  backlog_.Park(state, cohort);
  --counts_[shape].offered;
  if (!stuck_.Contains(shape)) --hopeful_cohorts_;
}

void Dispatcher::Stick(const State& state, ShapeId shape) {
  watchlist_.Add(state, shape);
  ++counts_[shape].refused;
  revived_.Erase(shape);
  counts_[shape].passed_over = 0;
  stuck_.Insert(shape);
  hopeful_cohorts_ -= counts_[shape].offered;
}

void Dispatcher::Revive(const State& state, ShapeId shape, Effort& effort) {
  watchlist_.Remove(state, shape);
  stuck_.Erase(shape);
  hopeful_cohorts_ += counts_[shape].offered;
  backlog_.WantedMore();
  while (!parked_.Of(shape).empty()) {
    const CohortId cohort = parked_.Of(shape).back();
    parked_.Remove(cohort);
    Offer(state, cohort);
    effort.Spend(kEffortPerCohort);
  }
}

void Dispatcher::ReviveForOpenedNodes(const State& state, Effort& effort) {
  if (revived_.empty()) reviving_.Clear();
  const bool few = opened_.size() + reviving_.size() <= kMostRevivingNodes;
  if (few) {
    for (const NodeId node : opened_.ids()) reviving_.Insert(node);
  } else {
    revived_.Clear();
  }
  // Backwards, since reviving a shape moves the last one into its place.
  for (size_t i = stuck_.size(); i-- > 0;) {
    const ShapeId shape = stuck_.ids()[i];
    if (!(few ? finder_.FitsAmong(state, shape, opened_.ids(), effort)
              : static_cast<bool>(finder_.Find(state, shape, effort)))) {
      if (WasWorthATry(state, shape, effort)) ++counts_[shape].refused;
      continue;
    }
    Revive(state, shape, effort);
    if (few && !HasHardRelations(state.shapes[shape])) revived_.Insert(shape);
  }
  opened_.Clear();
}

bool Dispatcher::WasWorthATry(const State& state, ShapeId shape, Effort& effort) {
  return std::ranges::any_of(opened_.ids(), [&](NodeId node) {
    return IsLargeEnough(state.nodes[node], state.shapes[shape].request) &&
           finder_.EligibleNodes(state, shape, effort).Contains(node);
  });
}

void Dispatcher::StickRevivedThatNoLongerFit(const State& state, Effort& effort) {
  for (size_t i = revived_.size(); i-- > 0;) {
    const ShapeId shape = revived_.ids()[i];
    if (!finder_.FitsAmong(state, shape, reviving_.ids(), effort)) Stick(state, shape);
  }
}

}  // namespace berth
