#include "core/solver/graph.h"

#include <algorithm>

namespace berth::solver {

bool Graph::Build(const Problem& problem, Effort& effort) {
  if (vertices.empty()) {
    vertices.resize(problem.vertices);
    effort.Spend(2 * vertices.size());
  }
  while (widths.size() < problem.links.size()) {
    if (effort.Exhausted()) return false;
    AddLink(problem, effort);
  }
  for (; next_network_ < problem.networks.size(); ++next_network_, next_path_ = 0) {
    const Network& network = problem.networks[next_network_];
    for (; network.lists_paths && next_path_ < network.paths.size(); ++next_path_) {
      if (effort.Exhausted()) return false;
      AddPath(problem, network.paths[next_path_]);
      effort.Spend(8 + network.paths[next_path_].size());
    }
  }
  return true;
}

void Graph::AddLink(const Problem& problem, Effort& effort) {
  const auto index = static_cast<int32_t>(widths.size());
  const Link& link = problem.links[index];
  int64_t width = kUnlimited;
  for (int32_t each = index; each != kNone; each = problem.links[each].base) {
    width = std::min(width, problem.links[each].free);
    effort.Spend(1);
  }
  widths.push_back(width);
  vertices[link.source].capacity[kOut] = CappedSum(vertices[link.source].capacity[kOut], width);
  vertices[link.target].capacity[kIn] = CappedSum(vertices[link.target].capacity[kIn], width);
  effort.Spend(10);
  if (problem.networks[link.network].lists_paths) {
    near_ports.push_back({kNone, kNone});
    return;
  }
  const int32_t source = PortOf(link.source, link.network, effort);
  const int32_t target = PortOf(link.target, link.network, effort);
  near_ports.push_back({source, target});
  ports[source].arcs[kOut].push_back({index, target, link.delay, width});
  ports[target].arcs[kIn].push_back({index, source, link.delay, width});
}

void Graph::AddPath(const Problem& problem, const Route& route) {
  if (route.empty()) return;
  int64_t delay = 0;
  int64_t width = kUnlimited;
  for (const int32_t link : route) {
    delay = CappedSum(delay, problem.links[link].delay);
    width = std::min(width, widths[link]);
  }
  const int32_t source = problem.links[route.front()].source;
  const int32_t target = problem.links[route.back()].target;
  vertices[source].listed[kOut].push_back({&route, target, delay, width});
  vertices[target].listed[kIn].push_back({&route, source, delay, width});
}

int32_t Graph::PortOf(int32_t vertex, int32_t network, Effort& effort) {
  std::vector<int32_t>& own = vertices[vertex].ports;
  effort.Spend(own.size() / 4);
  for (const int32_t port : own) {
    if (ports[port].network == network) return port;
  }
  own.push_back(static_cast<int32_t>(ports.size()));
  ports.push_back({.vertex = vertex, .network = network});
  return own.back();
}

}  // namespace berth::solver
