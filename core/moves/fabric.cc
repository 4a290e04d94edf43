#include "core/moves/fabric.h"

#include <algorithm>

namespace berth {
namespace {

using solver::kNone;
using Specs = std::map<LinkName, const LinkSpec*>;

// Also ends a cycle of bases.
constexpr int kMostLayers = 8;

bool IsCarried(const Specs& specs, const LinkSpec* link) {
  for (int layer = 0; layer < kMostLayers; ++layer) {
    if (link->base_link.empty()) return true;
    const auto base = specs.find({link->base_network, link->base_link});
    if (base == specs.end()) return false;
    link = base->second;
  }
  return false;
}

bool IsChain(const Graph& graph, const solver::Route& route) {
  const auto is_gap = [&](int32_t one, int32_t next) { return graph.links[one].target != graph.links[next].source; };
  return !route.empty() && std::ranges::adjacent_find(route, is_gap) == route.end();
}

Graph MakeGraph(const std::map<std::string, NetworkSpec>& networks) {
  Specs specs;
  for (const auto& [name, network] : networks) {
    for (const LinkSpec& link : network.links) specs[{name, link.name}] = &link;
  }
  Graph graph;
  const auto vertex = [&](const std::string& name) {
    return graph.vertices.try_emplace(name, static_cast<int32_t>(graph.vertices.size())).first->second;
  };
  for (const auto& [name, network] : networks) {
    for (const LinkSpec& link : network.links) {
      if (link.source == link.target || !IsCarried(specs, &link)) continue;
      graph.positions[graph.names.emplace_back(name, link.name)] = static_cast<int32_t>(graph.links.size());
      graph.links.push_back({vertex(link.source), vertex(link.target), static_cast<int32_t>(graph.networks.size()),
                             link.delay, link.bandwidth.value_or(solver::kUnlimited)});
    }
    solver::Network& numbered = graph.networks.emplace_back(solver::Network{.lists_paths = !network.paths.empty()});
    for (const std::vector<std::string>& path : network.paths) {
      solver::Route route = graph.Number({name, path});
      if (IsChain(graph, route) && graph.paths.insert(route).second) numbered.paths.push_back(std::move(route));
    }
  }
  for (size_t i = 0; i < graph.links.size(); ++i) {
    const LinkSpec& link = *specs.at(graph.names[i]);
    const auto base = graph.positions.find({link.base_network, link.base_link});
    if (base != graph.positions.end()) graph.links[i].base = base->second;
  }
  return graph;
}

}  // namespace

int32_t Graph::VertexOf(const std::string& node) const {
  const auto found = vertices.find(node);
  return found == vertices.end() ? kNone : found->second;
}

solver::Route Graph::Number(const RouteSpec& route) const {
  solver::Route numbered;
  for (const std::string& link : route.links) {
    const auto found = positions.find({route.network, link});
    if (found == positions.end()) return {};
    numbered.push_back(found->second);
  }
  return numbered;
}

RouteSpec Graph::Name(const solver::Route& route) const {
  RouteSpec named;
  for (const int32_t link : route) {
    named.network = names[link].first;
    named.links.push_back(names[link].second);
  }
  return named;
}

void Fabric::Set(NetworkSpec network) {
  NetworkSpec& known = networks_[network.name];
  changed_ |= known != network;
  known = std::move(network);
}

void Fabric::Remove(const std::string& name) { changed_ |= networks_.erase(name) > 0; }

bool Fabric::Compile() {
  if (!std::exchange(changed_, false)) return false;
  graph_ = std::make_shared<const Graph>(MakeGraph(networks_));
  taken_.assign(graph_->links.size(), 0);
  for (const auto& [link, bandwidth] : traffic_) Count(link, bandwidth);
  return true;
}

void Fabric::Take(const Traffic& traffic, int sign) {
  for (const auto& [link, bandwidth] : traffic) {
    if ((traffic_[link] += sign * bandwidth) == 0) traffic_.erase(link);
    Count(link, sign * bandwidth);
  }
}

void Fabric::Count(const LinkName& link, Sum change) {
  const auto found = graph_->positions.find(link);
  if (found == graph_->positions.end()) return;
  for (int32_t layer = found->second; layer != kNone; layer = graph_->links[layer].base) taken_[layer] += change;
}

std::vector<solver::Link> Fabric::FreeLinks() const {
  std::vector<solver::Link> links = graph_->links;
  for (size_t i = 0; i < links.size(); ++i) {
    if (links[i].free != solver::kUnlimited) links[i].free = Clamp(links[i].free - taken_[i]);
  }
  return links;
}

std::optional<Nanos> Fabric::Measure(const RouteSpec& route, const std::string& from, const std::string& to) const {
  if (from == to || networks_.empty()) return route.links.empty() ? std::optional<Nanos>(0) : std::nullopt;
  const solver::Route numbered = graph_->Number(route);
  if (!IsChain(*graph_, numbered)) return std::nullopt;
  const solver::Link& first = graph_->links[numbered.front()];
  if (first.source != graph_->VertexOf(from) || graph_->links[numbered.back()].target != graph_->VertexOf(to) ||
      (graph_->networks[first.network].lists_paths && !graph_->paths.contains(numbered)))
    return std::nullopt;
  Sum delay = 0;
  for (const int32_t link : numbered) delay += graph_->links[link].delay;
  return Clamp(delay);
}

bool Fabric::IsOversold(const RouteSpec& route) const {
  for (const int32_t link : graph_->Number(route)) {
    for (int32_t layer = link; layer != kNone; layer = graph_->links[layer].base) {
      const int64_t bandwidth = graph_->links[layer].free;
      if (bandwidth != solver::kUnlimited && taken_[layer] > bandwidth) return true;
    }
  }
  return false;
}

}  // namespace berth
