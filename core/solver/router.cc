#include "core/solver/router.h"

#include <algorithm>
#include <array>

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
  if (contested_.empty()) stuck_ = flow;
  if (LacksHeadroom(layout, flow)) return Fail(Outcome::kImpossible, layout, effort);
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
  if (patience_ == 0 && contested_.empty()) return Fail(Outcome::kGaveUp, layout, effort);
  if (contested_.empty()) {
    saved_ = layout.now().routes;
    effort.Spend(saved_.size());
  }
  contested_.insert(contested_.begin(), flow);
  LiftAll(layout, effort);
  choices_.clear();
  settled_ = 0;
  stage_ = Stage::kContest;
}

bool Router::LacksHeadroom(const Layout& layout, int32_t flow) const {
  return std::ranges::any_of(std::array{kOut, kIn}, [&](Direction end) {
    const int32_t vertex = layout.EndVertex(flow, end);
    return vertex == kNone || layout.headroom(vertex, end) < instance_->flow(flow).bandwidth;
  });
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
  if (!contested_.empty()) {
    LiftAll(layout, effort);
    RetakeSaved(layout, effort);
  }
  outcome_ = outcome;
  stage_ = Stage::kEnded;
}

}  // namespace berth::solver
