#include "k8shim/swm/graph.h"

#include <algorithm>
#include <limits>
#include <set>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "k8shim/swm/names.h"

namespace berth::k8shim::swm {
namespace {

// Ends a circle of networks that carry each other.
constexpr int kMaxLayers = 8;

class Resolver {
 public:
  Resolver(const std::map<std::string, const Link*>& links, const Graph& graph) : graph_(graph) {
    for (const auto& [id, link] : links) {
      by_ends_.try_emplace({link->network, link->source.name, link->target.name}, link);
    }
  }

  // Returns why the link cannot be used, or else fills `edge`.
  std::string Resolve(const Link& link, Edge& edge, int layer = 1) const {
    edge = {link.source.name, link.target.name, link.bandwidth, link.delay.value_or(0)};
    if (!link.problem.empty() || link.base_network.empty()) return link.problem;
    if (layer == kMaxLayers) return "its physical networks form a circle, or are more than 8 deep";
    const auto base = by_ends_.find({link.base_network, link.source.name, link.target.name});
    if (base == by_ends_.end()) {
      if (!graph_.networks.contains(link.base_network) && (link.bandwidth || link.delay)) return "";
      return absl::StrCat("the physical network ", Quoted(link.base_network), " has no such link");
    }
    Edge carrier;
    if (std::string problem = Resolve(*base->second, carrier, layer + 1); !problem.empty()) {
      return layer == 1 ? absl::StrCat("its physical link ", base->second->id(), " is not used: ", problem) : problem;
    }
    if (!edge.bandwidth) edge.bandwidth = carrier.bandwidth;
    edge.delay = std::max(edge.delay, carrier.delay);
    edge.base_network = link.base_network;
    edge.base_link = base->second->id();
    return "";
  }

 private:
  const Graph& graph_;
  std::map<std::tuple<std::string, std::string, std::string>, const Link*> by_ends_;
};

}  // namespace

const Edge* Graph::Find(const std::string& network, const std::string& link) const {
  const auto found = networks.find(network);
  if (found == networks.end()) return nullptr;
  const auto edge = found->second.edges.find(link);
  return edge == found->second.edges.end() ? nullptr : &edge->second;
}

Graph BuildGraph(const std::map<std::string, const Link*>& links, const std::map<std::string, const Path*>& paths) {
  Graph graph;
  for (const auto& [id, link] : links) graph.networks.try_emplace(link->network);
  const Resolver resolver(links, graph);
  for (const auto& [id, link] : links) {
    if (link->source.name == link->target.name && link->problem.empty()) continue;
    Edge edge;
    if (std::string problem = resolver.Resolve(*link, edge); problem.empty()) {
      graph.networks[link->network].edges[id] = std::move(edge);
    } else {
      graph.problems[id] = std::move(problem);
    }
  }
  for (const auto& [id, path] : paths) {
    if (path->computed || path->links.empty()) continue;
    const auto first = links.find(path->links.front());
    const bool known = first != links.end();
    if (known && first->second->source.name == first->second->target.name) continue;
    const std::string name = !path->network.empty() ? path->network : known ? first->second->network : kDefaultNetwork;
    const auto network = graph.networks.find(name);
    if (network != graph.networks.end() && graph.declared_paths.try_emplace({name, path->links}, id).second) {
      network->second.paths.push_back(path->links);
    }
  }
  return graph;
}

std::map<std::string, std::vector<std::string>> FindFastestRoutes(const Network& network, const std::string& source) {
  std::multimap<std::string, const std::pair<const std::string, Edge>*> leaving;
  for (const auto& edge : network.edges) leaving.emplace(edge.second.source, &edge);
  std::map<std::string, std::vector<std::string>> routes;
  std::set<std::tuple<int64_t, std::string, std::vector<std::string>>> frontier = {{0, source, {}}};
  while (!frontier.empty()) {
    const auto [delay, vertex, links] = frontier.extract(frontier.begin()).value();
    if (!routes.try_emplace(vertex, links).second) continue;
    for (auto [it, end] = leaving.equal_range(vertex); it != end; ++it) {
      const auto& [id, edge] = *it->second;
      if (routes.contains(edge.target) || edge.delay > std::numeric_limits<int64_t>::max() - delay) continue;
      std::vector<std::string> longer = links;
      longer.push_back(id);
      frontier.emplace(delay + edge.delay, edge.target, std::move(longer));
    }
  }
  routes.erase(source);
  return routes;
}

}  // namespace berth::k8shim::swm
