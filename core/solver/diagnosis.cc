#include "core/solver/diagnosis.h"

#include <algorithm>
#include <map>
#include <utility>

namespace berth::solver {
namespace {

constexpr int64_t kSurveyEffort = 2'000'000;

// Fills in the first resource that none of the options has enough of, if there is one.
template <typename Room>
bool NameScarceResource(const Instance& instance, const std::vector<Option>& options, Room room, Obstacle& obstacle) {
  for (size_t r = 0; r < instance.resources && !options.empty(); ++r) {
    int64_t most = 0;
    for (const Option& option : options) most = std::max(most, room(option.host, r));
    if (most >= instance.request(obstacle.workload, r)) continue;
    obstacle.resource = static_cast<int32_t>(r);
    obstacle.needed = instance.request(obstacle.workload, r);
    obstacle.available = most;
    return true;
  }
  return false;
}

bool HoldsBoth(const Instance& instance, int32_t host, const Flow& flow) {
  for (size_t r = 0; r < instance.resources; ++r) {
    const int64_t both = CappedSum(instance.request(flow.source, r), instance.request(flow.target, r));
    if (both > instance.free[host * instance.resources + r]) return false;
  }
  return true;
}

// The delay from `anchor` to `host`. The map is null if the anchor has no vertex.
int64_t DelayTo(int32_t host, int32_t anchor, const DelayMap* map) {
  if (host == anchor) return 0;
  return map == nullptr ? kUnlimited : map->by_host[host];
}

// The most bandwidth that a route could be given, and the link that limits it.
std::pair<int64_t, int32_t> Bottleneck(const Workspace& space, const Route& route) {
  std::map<int32_t, int64_t> crossings;
  for (const int32_t first : route) {
    for (int32_t link = first; link != kNone; link = space.instance->problem->links[link].base) ++crossings[link];
  }
  std::pair<int64_t, int32_t> least = {kUnlimited, kNone};
  for (const auto& [link, count] : crossings) {
    if (space.layout.spare(link) != kUnlimited) least = std::min(least, {space.layout.spare(link) / count, link});
  }
  return least;
}

}  // namespace

Obstacle NoOption(const Instance& instance, int32_t workload) {
  Obstacle obstacle{.kind = Obstacle::Kind::kNoOption, .workload = workload};
  obstacle.hosts.assign(instance.workloads(), kNone);
  const auto free = [&](int32_t host, size_t r) { return instance.free[host * instance.resources + r]; };
  NameScarceResource(instance, instance.problem->workloads[workload].options, free, obstacle);
  return obstacle;
}

bool Diagnosis::Run(Workspace& space, Judge judge, Effort& effort) {
  while (!effort.Exhausted()) {
    switch (stage_) {
      case Stage::kChoose:
        Choose(space, judge, effort);
        break;
      case Stage::kDelay:
        NarrowByDelay(space, effort);
        break;
      case Stage::kSurvey:
        Survey(space, effort);
        break;
      case Stage::kRoute:
        RouteFlows(space, effort);
        break;
      case Stage::kBandwidth:
        MeasureBandwidth(space, effort);
        break;
      case Stage::kEnded:
        return true;
    }
  }
  return stage_ == Stage::kEnded;
}

void Diagnosis::Choose(Workspace& space, Judge judge, Effort& effort) {
  space.layout.Consult(judge, effort);
  const Assignment& now = space.layout.now();
  // Faults are not worked on while a workload is left out, so until one has been added they say little.
  if (!now.faults.empty() && (now.unplaced == 0 || (workload_ != kNone && space.instance->is_judged(workload_)))) {
    const bool names_latest = std::ranges::find(now.faults, workload_) != now.faults.end();
    Report(space, {.kind = Obstacle::Kind::kJudge, .workload = names_latest ? workload_ : now.faults.front()});
  } else if (now.unplaced == 0) {
    stage_ = Stage::kEnded;
  } else {
    workload_ = static_cast<int32_t>(std::ranges::find(now.hosts, kNone) - now.hosts.begin());
    NarrowByRoom(space, effort);
  }
}

void Diagnosis::NarrowByRoom(const Workspace& space, Effort& effort) {
  const Instance& instance = *space.instance;
  const auto room = [&](int32_t host, size_t r) { return space.layout.room(host, r); };
  Obstacle obstacle{.kind = Obstacle::Kind::kRoom, .workload = workload_};
  candidates_ = instance.options[workload_];
  // Where hosts lack different resources, the numbers are of those that have the earlier ones.
  for (size_t r = 0; r < instance.resources; ++r) {
    effort.Spend(1 + candidates_.size() * instance.resources / 4);
    if (NameScarceResource(instance, candidates_, room, obstacle)) {
      Report(space, obstacle);
      return;
    }
    std::erase_if(candidates_, [&](const Option& each) { return room(each.host, r) < instance.request(workload_, r); });
  }
  next_flow_ = 0;
  stage_ = Stage::kDelay;
}

void Diagnosis::NarrowByDelay(Workspace& space, Effort& effort) {
  const Instance& instance = *space.instance;
  const std::vector<int32_t>& flows = instance.flows_of[workload_];
  if (next_flow_ == flows.size()) {
    space.layout.Place(workload_, candidates_.front());
    space.router.Start(flows, space.RouterPatience());
    stage_ = Stage::kRoute;
    return;
  }
  flow_ = flows[next_flow_];
  const int32_t partner = instance.Partner(flow_, workload_);
  const int32_t anchor = space.layout.host(partner);
  const DelayMap* map = nullptr;
  if (anchor != kNone && instance.vertex(anchor) != kNone) {
    map = space.maps.Get(instance.vertex(anchor), instance.From(flow_, partner), DelayMaps::kUnrestricted, effort);
    if (map == nullptr) return;
  }
  ++next_flow_;
  if (anchor == kNone) return;
  effort.Spend(1 + candidates_.size() / 2);
  fastest_here_ = fastest_anywhere_ = kUnlimited;
  for (const Option& each : candidates_) fastest_here_ = std::min(fastest_here_, DelayTo(each.host, anchor, map));
  std::erase_if(candidates_,
                [&](const Option& each) { return DelayTo(each.host, anchor, map) > instance.MaxDelay(flow_); });
  if (candidates_.empty()) stage_ = Stage::kSurvey;
}

// If no two options of the ends are close enough, the closest pair says more than the hosts of this layout.
void Diagnosis::Survey(Workspace& space, Effort& effort) {
  const Instance& instance = *space.instance;
  const Flow& flow = instance.flow(flow_);
  const bool from_source = instance.options[flow.source].size() <= instance.options[flow.target].size();
  const std::vector<Option>& near = instance.options[from_source ? flow.source : flow.target];
  const std::vector<Option>& far = instance.options[from_source ? flow.target : flow.source];
  if (fastest_anywhere_ <= instance.MaxDelay(flow_) || survey_effort_ > kSurveyEffort) {
    ReportDelay(space, fastest_here_);
    return;
  }
  if (surveyed_ == near.size()) {
    ReportDelay(space, fastest_anywhere_);
    return;
  }
  const int32_t anchor = near[surveyed_].host;
  const DelayMap* map = nullptr;
  if (instance.vertex(anchor) != kNone) {
    const int64_t before = effort.spent();
    map = space.maps.Get(instance.vertex(anchor), from_source ? kOut : kIn, DelayMaps::kUnrestricted, effort);
    survey_effort_ += effort.spent() - before;
    if (map == nullptr) return;
  }
  for (const Option& option : far) {
    if (option.host == anchor && !HoldsBoth(instance, anchor, flow)) continue;
    fastest_anywhere_ = std::min(fastest_anywhere_, DelayTo(option.host, anchor, map));
  }
  effort.Spend(1 + far.size() / 4);
  ++surveyed_;
}

void Diagnosis::ReportDelay(const Workspace& space, int64_t fastest) {
  Obstacle obstacle{.kind = Obstacle::Kind::kNoRoute, .workload = workload_, .flow = flow_};
  if (fastest != kUnlimited) {
    obstacle.kind = Obstacle::Kind::kDelay;
    obstacle.needed = space.instance->flow(flow_).max_delay;
    obstacle.available = fastest;
  }
  Report(space, obstacle);
}

void Diagnosis::RouteFlows(Workspace& space, Effort& effort) {
  if (!space.router.Run(space.layout, space.maps, effort)) return;
  if (space.router.outcome() == Router::Outcome::kRouted) {
    stage_ = Stage::kChoose;
    return;
  }
  flow_ = space.router.stuck();
  at_most_ = space.instance->flow(flow_).bandwidth - 1;
  pathfinder_.Start(flow_, 0, DelayMaps::kUnrestricted);
  stage_ = Stage::kBandwidth;
}

// Bisects for the widest route within the delay.
void Diagnosis::MeasureBandwidth(Workspace& space, Effort& effort) {
  if (!pathfinder_.Run(space.layout, space.maps, effort)) return;
  const int64_t needed = space.instance->flow(flow_).bandwidth;
  const auto [width, link] = Bottleneck(space, pathfinder_.route());
  effort.Spend(8 * pathfinder_.route().size());
  if (!pathfinder_.route().empty() && width >= needed) {
    // The router gave up on a route whose links share a base, and missed this one.
    space.layout.Take(flow_, pathfinder_.route());
    space.router.Start(space.instance->flows_of[workload_], 0);
    widest_ = asked_ = 0;
    bottleneck_ = kNone;
    stage_ = Stage::kRoute;
    return;
  }
  if (link != kNone && (bottleneck_ == kNone || width > widest_)) {
    widest_ = width;
    bottleneck_ = link;
  }
  if (link == kNone || width < asked_) at_most_ = asked_ - 1;
  if (widest_ >= at_most_) {
    Report(space, {Obstacle::Kind::kBandwidth, workload_, flow_, kNone, bottleneck_, needed, widest_});
    return;
  }
  asked_ = at_most_ - (at_most_ - widest_ - 1) / 2;
  pathfinder_.Start(flow_, asked_, DelayMaps::kUnrestricted);
}

void Diagnosis::Report(const Workspace& space, Obstacle obstacle) {
  obstacle.hosts = space.layout.now().hosts;
  obstacle_ = std::move(obstacle);
  stage_ = Stage::kEnded;
}

}  // namespace berth::solver
