#include "core/solver/router.h"

#include <utility>

namespace berth::solver {

void Router::Start(absl::Span<const int32_t> flows, int64_t patience) {
  waiting_.assign(flows.rbegin(), flows.rend());
  contested_.clear();
  patience_ = patience;
  finding_ = false;
  stage_ = Stage::kCurrent;
  outcome_ = Outcome::kRouted;
}

bool Router::Run(Layout& layout, DelayMaps& maps, Effort& effort) {
  while (stage_ != Stage::kEnded && !effort.Exhausted()) {
    const int64_t before = effort.spent();
    if (stage_ == Stage::kCurrent) {
      TakeCurrentRoutes(layout, effort);
    } else if (stage_ == Stage::kFastest) {
      RouteNext(layout, maps, effort);
    } else {
      TryNextChoice(layout, maps, effort);
    }
    if (contested_.empty() || stage_ == Stage::kEnded) continue;
    patience_ -= effort.spent() - before;
    if (patience_ < 0) Fail(Outcome::kGaveUp, layout, effort);
  }
  return stage_ == Stage::kEnded;
}

void Router::TakeCurrentRoutes(Layout& layout, Effort& effort) {
  effort.Spend(1 + waiting_.size() / 2);
  std::erase_if(waiting_, [&](int32_t flow) {
    if (!layout.LacksRoute(flow)) return true;
    return CurrentRouteJoins(*instance_, layout, flow, effort) && layout.Take(flow, instance_->flow(flow).current);
  });
  stage_ = Stage::kFastest;
}

void Router::RouteNext(Layout& layout, DelayMaps& maps, Effort& effort) {
  if (waiting_.empty()) {
    stage_ = Stage::kEnded;
    return;
  }
  const int32_t flow = waiting_.back();
  if (!FindFastest(flow, layout, maps, effort)) return;
  waiting_.pop_back();
  effort.Spend(2 + pathfinder_.route().size());
  if (pathfinder_.route().empty() || !layout.Take(flow, pathfinder_.route())) Contest(flow, layout, effort);
}

bool Router::FindFastest(int32_t flow, const Layout& layout, DelayMaps& maps, Effort& effort) {
  if (!finding_) pathfinder_.Start(flow, instance_->flow(flow).bandwidth, maps.GradeOf(flow));
  finding_ = !pathfinder_.Run(layout, maps, effort);
  return !finding_;
}

void Router::Contest(int32_t flow, Layout& layout, Effort& effort) {
  contested_.insert(contested_.begin(), flow);
  const bool first = contested_.size() == 1;
  if (first && patience_ == 0) {
    outcome_ = Outcome::kGaveUp;
    stage_ = Stage::kEnded;
    return;
  }
  if (first) saved_ = layout.now().routes;
  effort.Spend(2 * saved_.size());
  if (Overwhelms(layout, flow, kOut) || Overwhelms(layout, flow, kIn)) {
    Fail(Outcome::kImpossible, layout, effort);
    return;
  }
  LiftAll(layout, effort);
  choices_.clear();
  settled_ = 0;
  stage_ = Stage::kContest;
}

// Whether the flows that share one end with `flow` need more than all links there have.
bool Router::Overwhelms(const Layout& layout, int32_t flow, Direction end) const {
  const int32_t vertex = layout.EndVertex(flow, end);
  if (vertex == kNone) return true;
  int64_t demand = 0;
  for (int32_t other = 0; other < instance_->flows(); ++other) {
    if (!layout.NeedsRoute(other) || layout.EndVertex(other, end) != vertex) continue;
    demand = CappedSum(demand, instance_->flow(other).bandwidth);
  }
  return demand > instance_->graph.vertices[vertex].capacity[end];
}

void Router::TryNextChoice(Layout& layout, DelayMaps& maps, Effort& effort) {
  if (settled_ == contested_.size()) {
    RetakeSaved(layout, effort);
    waiting_.clear();
    for (int32_t flow = instance_->flows(); flow-- > 0;) {
      if (layout.LacksRoute(flow)) waiting_.push_back(flow);
    }
    stage_ = Stage::kFastest;
    return;
  }
  const int32_t flow = contested_[settled_];
  const Route* route = nullptr;
  if (choices_.size() == settled_) {
    if (!FindFastest(flow, layout, maps, effort)) return;
    route = &choices_.emplace_back(Choice{RouteWalk(flow), pathfinder_.route()}).fastest;
  } else {
    Choice& choice = choices_.back();
    if (!choice.walk.Next(*instance_, layout, maps, effort)) return;
    route = &choice.walk.route();
    if (*route == choice.fastest) return;
  }
  effort.Spend(6 + route->size());
  if (!route->empty()) {
    if (layout.Take(flow, *route)) ++settled_;
  } else if (settled_ == 0) {
    Fail(Outcome::kImpossible, layout, effort);
  } else {
    choices_.pop_back();
    layout.Lift(contested_[--settled_]);
  }
}

void Router::LiftAll(Layout& layout, Effort& effort) const {
  for (int32_t flow = 0; flow < instance_->flows(); ++flow) {
    effort.Spend(1 + layout.now().routes[flow].size() / 4);
    layout.Lift(flow);
  }
}

void Router::RetakeSaved(Layout& layout, Effort& effort) const {
  for (int32_t flow = 0; flow < instance_->flows(); ++flow) {
    effort.Spend(1 + saved_[flow].size() / 2);
    if (layout.now().routes[flow].empty()) layout.Take(flow, saved_[flow]);
  }
}

void Router::Fail(Outcome outcome, Layout& layout, Effort& effort) {
  LiftAll(layout, effort);
  RetakeSaved(layout, effort);
  outcome_ = outcome;
  stage_ = Stage::kEnded;
}

}  // namespace berth::solver
