#include "core/solver/pathfinder.h"

#include <algorithm>

namespace berth::solver {

void Pathfinder::Start(int32_t flow, int64_t bandwidth, int32_t grade) {
  flow_ = flow;
  bandwidth_ = bandwidth;
  grade_ = grade;
  detouring_ = false;
  route_.clear();
}

bool Pathfinder::Run(const Layout& layout, DelayMaps& maps, Effort& effort) {
  const Graph& graph = instance_->graph;
  effort.Spend(4);
  if (layout.EndVertex(flow_, kOut) == kNone || layout.EndVertex(flow_, kIn) == kNone) return true;
  const Direction mapped = maps.Peek(layout.EndVertex(flow_, kIn), kIn, grade_) != nullptr ? kIn : kOut;
  const int32_t anchor = layout.EndVertex(flow_, mapped);
  const int32_t far = layout.EndVertex(flow_, Opposite(mapped));
  const DelayMap* map = maps.Get(anchor, mapped, grade_, effort);
  if (map == nullptr) return false;

  const int64_t max_delay = instance_->MaxDelay(flow_);
  int64_t delay = kUnlimited;
  if (!detouring_) {
    for (const int32_t port : graph.vertices[far].ports) {
      if (map->by_port[port] > max_delay || map->by_port[port] >= delay) continue;
      delay = map->by_port[port];
      Trace(graph, map->via, mapped, port, route_);
      effort.Spend(1 + route_.size());
    }
    detouring_ = !Carries(layout, route_);
    if (detouring_) sweep_.Start(graph, far, Opposite(mapped), max_delay, effort);
  }
  if (detouring_) {
    const auto has_room = [&](const Graph::Arc& arc) { return layout.Carries(arc.link, bandwidth_); };
    if (!sweep_.Run(graph, anchor, has_room, [&](int32_t port) { return map->by_port[port]; }, effort)) return false;
    route_.clear();
    delay = kUnlimited;
    if (sweep_.arrival() != kNone) {
      Trace(graph, sweep_.via(), Opposite(mapped), sweep_.arrival(), route_);
      delay = sweep_.delays()[sweep_.arrival()];
    }
  }
  ConsiderListed(layout, std::min(delay, max_delay + 1), effort);
  return true;
}

bool Pathfinder::Carries(const Layout& layout, const Route& route) const {
  return std::ranges::all_of(route, [&](int32_t link) { return layout.Carries(link, bandwidth_); });
}

void Pathfinder::ConsiderListed(const Layout& layout, int64_t delay_to_beat, Effort& effort) {
  const std::vector<Graph::Listed>& listed = instance_->graph.vertices[layout.EndVertex(flow_, kOut)].listed[kOut];
  const int32_t target = layout.EndVertex(flow_, kIn);
  for (const Graph::Listed& path : listed) {
    if (path.far != target || path.delay >= delay_to_beat || !Carries(layout, *path.route)) continue;
    delay_to_beat = path.delay;
    route_ = *path.route;
  }
  effort.Spend(listed.size() / 6);
}

bool CurrentRouteJoins(const Instance& instance, const Layout& layout, int32_t flow, Effort& effort) {
  const Problem& problem = *instance.problem;
  const Route& route = instance.flow(flow).current;
  if (route.empty() || !layout.NeedsRoute(flow)) return false;
  effort.Spend(1 + route.size() / 2);
  const int32_t source = layout.EndVertex(flow, kOut);
  int32_t at = source;
  int64_t delay = 0;
  bool one_network = true;
  for (const int32_t index : route) {
    const Link& link = problem.links[index];
    if (link.source != at) return false;
    one_network &= link.network == problem.links[route.front()].network;
    at = link.target;
    delay = CappedSum(delay, link.delay);
  }
  if (at != layout.EndVertex(flow, kIn) || delay > instance.MaxDelay(flow)) return false;
  if (one_network && !problem.networks[problem.links[route.front()].network].lists_paths) return true;
  const std::vector<Graph::Listed>& listed = instance.graph.vertices[source].listed[kOut];
  effort.Spend(listed.size() / 6);
  return std::ranges::any_of(listed, [&](const Graph::Listed& path) { return path.far == at && *path.route == route; });
}

}  // namespace berth::solver
