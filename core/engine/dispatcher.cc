#include "core/engine/dispatcher.h"

namespace berth {
namespace {

// With more nodes than this to try, the index is faster.
constexpr size_t kMostRevivingNodes = 32;
constexpr uint64_t kEffortPerCohort = 20;

}  // namespace

CohortId Dispatcher::AddAsk(const State& state, TaskId ask) {
  const auto [cohort, added] = backlog_.Add(state, ask);
  if (added) {
    ++counts_[state.tasks[ask].shape].cohorts;
    Offer(state, cohort);
  }
  return cohort;
}

void Dispatcher::RemoveAsk(const State& state, TaskId ask) {
  const CohortId cohort = backlog_.CohortOf(ask);
  backlog_.Remove(state, ask);
  if (!backlog_.cohorts()[cohort].asks.empty()) return;
  Park(state, cohort);
  parked_.Remove(cohort);
  backlog_.Drop(cohort);
  const ShapeId shape = state.tasks[ask].shape;
  if (--counts_[shape].cohorts > 0) return;
  stuck_.Erase(shape);
  revived_.Erase(shape);
  finder_.Forget(shape);
}

void Dispatcher::AddNode(const State& state, NodeId node) {
  finder_.AddNode(state, node);
  backlog_.order().CapacityChanged();
  opened_.Insert(node);
}

void Dispatcher::RemoveNode(const State& state, NodeId node) {
  finder_.RemoveNode(state, node);
  backlog_.order().CapacityChanged();
  opened_.Erase(node);
  reviving_.Erase(node);
}

void Dispatcher::RoomTaken(const State& state, NodeId node, QueueId leaf) {
  if (state.nodes[node].declared) finder_.UseChanged(state, node);
  if (leaf) backlog_.order().UseChanged(leaf);
  room_taken_ = true;
}

void Dispatcher::RoomFreed(const State& state, NodeId node, QueueId leaf) {
  if (leaf) backlog_.order().UseChanged(leaf);
  if (!state.nodes[node].declared) return;
  finder_.UseChanged(state, node);
  opened_.Insert(node);
}

std::optional<Dispatcher::Choice> Dispatcher::Next(const State& state, Effort& effort) {
  if (!opened_.empty()) ReviveForOpenedNodes(state, effort);
  while (hopeful_cohorts_ > 0 && !effort.Exhausted()) {
    effort.Spend(kEffortPerCohort);
    const CohortId id = backlog_.order().First(state);
    const Cohort& cohort = backlog_.cohorts()[id];
    const ShapeId shape = cohort.shape;
    if (stuck_.Contains(shape)) {
      Park(state, id);
      parked_.Add(shape, id);
      continue;
    }
    const bool revived = revived_.Contains(shape);
    const NodeId node =
        revived ? finder_.FindAmong(state, shape, reviving_.ids(), effort) : finder_.Find(state, shape, effort);
    if (node) return Choice{cohort.asks.begin()->second, node};
    Stick(shape);
    if (revived && std::exchange(room_taken_, false)) StickRevivedThatNoLongerFit(state, effort);
  }
  return std::nullopt;
}

Refusals Dispatcher::Explain(const State& state, CohortId cohort, Effort& effort) const {
  return finder_.Explain(state, backlog_.cohorts()[cohort].shape, effort);
}

void Dispatcher::Offer(const State& state, CohortId cohort) {
  const ShapeId shape = backlog_.cohorts()[cohort].shape;
  backlog_.Offer(state, cohort);
  ++counts_[shape].offered;
  if (!stuck_.Contains(shape)) ++hopeful_cohorts_;
}

void Dispatcher::Park(const State& state, CohortId cohort) {
  if (!backlog_.cohorts()[cohort].offered_at) return;
  const ShapeId shape = backlog_.cohorts()[cohort].shape;
  backlog_.Park(state, cohort);
  --counts_[shape].offered;
  if (!stuck_.Contains(shape)) --hopeful_cohorts_;
}

void Dispatcher::Stick(ShapeId shape) {
  revived_.Erase(shape);
  stuck_.Insert(shape);
  hopeful_cohorts_ -= counts_[shape].offered;
}

void Dispatcher::Revive(const State& state, ShapeId shape, Effort& effort) {
  stuck_.Erase(shape);
  hopeful_cohorts_ += counts_[shape].offered;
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
    if (!(few ? finder_.FindAmong(state, shape, opened_.ids(), effort) : finder_.Find(state, shape, effort))) continue;
    Revive(state, shape, effort);
    if (few) revived_.Insert(shape);
  }
  opened_.Clear();
}

void Dispatcher::StickRevivedThatNoLongerFit(const State& state, Effort& effort) {
  for (size_t i = revived_.size(); i-- > 0;) {
    const ShapeId shape = revived_.ids()[i];
    if (!finder_.FindAmong(state, shape, reviving_.ids(), effort)) Stick(shape);
  }
}

}  // namespace berth
