#include "core/solver/route_walk.h"

#include <algorithm>

namespace berth::solver {

bool RouteWalk::Next(const Instance& instance, const Layout& layout, DelayMaps& maps, Effort& effort) {
  const Graph& graph = instance.graph;
  const Graph::Vertex& source = graph.vertices[layout.EndVertex(flow_, kOut)];
  const int32_t target = layout.EndVertex(flow_, kIn);
  const int64_t max_delay = instance.MaxDelay(flow_);
  route_.clear();
  while (next_listed_ < source.listed[kOut].size()) {
    const Graph::Listed& path = source.listed[kOut][next_listed_++];
    effort.Spend(1);
    if (path.far != target || path.delay > max_delay) continue;
    route_ = *path.route;
    return true;
  }

  const DelayMap* map = maps.Get(target, kIn, maps.GradeOf(flow_), effort);
  if (map == nullptr) return false;
  while (!effort.Exhausted()) {
    effort.Spend(1);
    if (stops_.empty()) {
      if (next_port_ == source.ports.size()) return true;
      stops_.push_back({.port = source.ports[next_port_++]});
    }
    Stop& stop = stops_.back();
    const std::vector<Graph::Arc>& arcs = graph.ports[stop.port].arcs[kOut];
    if (stop.next_arc == arcs.size()) {
      stops_.pop_back();
      continue;
    }
    const Graph::Arc& arc = arcs[stop.next_arc++];
    const int64_t delay = CappedSum(stop.delay, arc.delay);
    if (CappedSum(delay, map->by_port[arc.far]) > max_delay) continue;
    if (!layout.Carries(arc.link, instance.flow(flow_).bandwidth)) continue;
    effort.Spend(stops_.size() / 8);
    if (std::ranges::find(stops_, arc.far, &Stop::port) != stops_.end()) continue;
    if (graph.ports[arc.far].vertex == target) {
      for (size_t i = 1; i < stops_.size(); ++i) route_.push_back(stops_[i].link);
      route_.push_back(arc.link);
      return true;
    }
    stops_.push_back({.port = arc.far, .link = arc.link, .delay = delay});
  }
  return false;
}

}  // namespace berth::solver
