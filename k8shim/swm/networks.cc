#include "k8shim/swm/networks.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/json_writer.h"
#include "k8shim/swm/names.h"

namespace berth::k8shim::swm {
namespace {

constexpr size_t kPathHashDigits = 6;

void ShowState(const Topology& topology, absl::string_view state, const std::string& problem, Orders& orders) {
  JsonWriter json;
  json.BeginObject().Key("message");
  problem.empty() ? json.Null() : json.String(problem);
  json.Key("status").String(state).Key("topoHash").String(topology.hash);
  orders.AlignStatus(kTopologyKind, topology, json.EndObject().Take());
}

// Returns the keys of the writes that are still needed. An object whose declaration is unchanged keeps its edits.
template <typename Item>
std::vector<std::string> Declare(const Kind& kind, const Topology& topology, const std::vector<Item>& declared,
                                 const Table<Item>& table, std::map<std::string, const Item*>& outlook,
                                 Orders& orders) {
  std::vector<std::string> needed;
  std::set<std::string> names;
  for (const Item& item : declared) {
    names.insert(item.name);
    const Item* stored = table.Find(item.space, item.name);
    if (stored != nullptr && stored->origin.declaration == item.origin.declaration) continue;
    outlook[item.id()] = &item;
    needed.push_back(OrderKey(kind, item.space, item.name));
    if (table.listed()) orders.Align(kind, item.space, item.name, stored, BodyOf(item));
  }
  for (const Item* stored : table.In(topology.space)) {
    if (stored->origin.topology != topology.name || stored->deleting || names.contains(stored->name)) continue;
    outlook.erase(stored->id());
    needed.push_back(OrderKey(kind, stored->space, stored->name));
    orders.Delete(kind, *stored);
  }
  return needed;
}

template <typename Item>
std::map<std::string, const Item*> Lasting(const Table<Item>& table) {
  std::map<std::string, const Item*> items;
  for (const auto& [id, item] : table.items) {
    if (!item.deleting) items.emplace_hint(items.end(), id, &item);
  }
  return items;
}

void AddFastestRoutes(const std::string& name, const Network& network, const std::set<std::string>& nodes,
                      std::set<Route>& routes) {
  if (!network.paths.empty() || nodes.size() > Networks::kMaxNodesForAllPaths ||
      network.edges.size() > Networks::kMaxLinksForAllPaths) {
    return;
  }
  for (const std::string& source : nodes) {
    for (auto& [target, links] : FindFastestRoutes(network, source)) {
      if (nodes.contains(target)) routes.insert({name, std::move(links)});
    }
  }
}

struct Usage {
  __int128 bandwidth = 0;
  std::set<std::string> channels;
};

// Nothing if neither the link nor one that carries it has a limit.
std::optional<int64_t> FindAvailable(const Graph& graph, const Link& link, std::map<std::string, Usage>& usage) {
  std::optional<int64_t> least;
  std::string id = link.id();
  for (const Edge* edge = graph.Find(link.network, id); edge != nullptr;
       id = edge->base_link, edge = graph.Find(edge->base_network, id)) {
    if (!edge->bandwidth) continue;
    const auto left = static_cast<int64_t>(std::max<__int128>(*edge->bandwidth - usage[id].bandwidth, 0));
    least = std::min(least.value_or(left), left);
  }
  return least;
}

}  // namespace

Orders Networks::Review(const FindOutcome& find_outcome) {
  Orders orders;
  Outlook outlook{Lasting(links), Lasting(paths)};
  const std::vector<Expansion> expansions = Expand(FindUnimplemented(orders), links, paths);
  for (const Expansion& expansion : expansions) Implement(expansion, find_outcome, outlook, orders);
  graph_ = BuildGraph(outlook.links, outlook.paths);
  if (paths.listed()) ShowRoutes(outlook, orders);
  ShowUsage(orders);
  return orders;
}

bool Networks::SetTraffic(const std::string& space, std::vector<Traffic> traffic) {
  if (traffic.empty()) return traffic_.erase(space) > 0;
  std::vector<Traffic>& kept = traffic_[space];
  return std::exchange(kept, std::move(traffic)) != kept;
}

std::string Networks::PathIdOf(const Route& route) const {
  const auto is_gone = [&](const std::string& link) { return graph_.Find(route.network, link) == nullptr; };
  if (route.links.empty() || std::ranges::any_of(route.links, is_gone)) return "";
  if (const auto path = graph_.declared_paths.find(route); path != graph_.declared_paths.end()) return path->second;
  const std::string& first = route.links.front();
  return IdOf(first.substr(0, first.find('/')),
              ToName(absl::StrCat(route.network, "-", graph_.Find(route.network, first)->source, "-",
                                  graph_.Find(route.network, route.links.back())->target, "-",
                                  Digest(absl::StrJoin(route.links, " "), kPathHashDigits))));
}

std::string Networks::PhysicalNetworkOf(const Route& route) const {
  std::string network = route.network;
  const Edge* edge = route.links.empty() ? nullptr : graph_.Find(network, route.links.front());
  for (; edge != nullptr && !edge->base_link.empty(); edge = graph_.Find(network, edge->base_link)) {
    network = edge->base_network;
  }
  return network;
}

std::vector<const Topology*> Networks::FindUnimplemented(Orders& orders) {
  std::vector<const Topology*> unimplemented;
  std::map<std::string, std::string> implemented;
  for (const auto& [id, topology] : topologies.items) {
    if (topology.deleting) continue;
    const auto known = implemented_.find(topology.uid);
    if (known != implemented_.end() ? known->second == topology.hash : topology.implemented) {
      implemented[topology.uid] = topology.hash;
      ShowState(topology, "IMPLEMENTED", "", orders);
    } else {
      implemented[topology.uid] = "";
      unimplemented.push_back(&topology);
    }
  }
  implemented_ = std::move(implemented);
  return unimplemented;
}

void Networks::Implement(const Expansion& expansion, const FindOutcome& find_outcome, Outlook& outlook,
                         Orders& orders) {
  const Topology& topology = *expansion.topology;
  if (!expansion.problem.empty()) {
    ShowState(topology, "REJECTED", expansion.problem, orders);
    return;
  }
  const std::vector<std::string> for_links =
      Declare(kLinkKind, topology, expansion.links, links, outlook.links, orders);
  std::vector<std::string> needed = Declare(kPathKind, topology, expansion.paths, paths, outlook.paths, orders);
  needed.insert(needed.end(), for_links.begin(), for_links.end());
  std::string problem;
  if (!needed.empty() && !(links.listed() && paths.listed())) problem = "NetworkLinks or NetworkPaths cannot be read";
  for (const std::string& key : needed) {
    if (problem.empty()) problem = find_outcome(key).problem;
  }
  if (needed.empty()) implemented_[topology.uid] = topology.hash;
  ShowState(topology, needed.empty() ? "IMPLEMENTED" : "REQUESTED", problem, orders);
}

void Networks::ShowRoutes(const Outlook& outlook, Orders& orders) const {
  std::map<std::string, std::set<std::string>> compute_nodes;
  for (const auto& [id, link] : outlook.links) {
    for (const Vertex* end : {&link->source, &link->target}) {
      if (end->computes && !link->origin.topology.empty()) compute_nodes[link->network].insert(end->name);
    }
  }
  std::set<Route> routes;
  for (const auto& [name, nodes] : compute_nodes) AddFastestRoutes(name, graph_.networks.at(name), nodes, routes);
  for (const auto& [space, list] : traffic_) {
    for (const Traffic& traffic : list) routes.insert(traffic.route);
  }
  std::set<std::string> wanted;
  for (const Route& route : routes) {
    const std::string id = PathIdOf(route);
    if (id.empty() || graph_.declared_paths.contains(route)) continue;
    const Link& first = *outlook.links.at(route.links.front());
    Path path{.network = route.network,
              .start = first.source,
              .end = outlook.links.at(route.links.back())->target,
              .links = route.links,
              .computed = true};
    path.space = first.space;
    path.name = ShortId(id, first.space);
    wanted.insert(id);
    const Path* stored = paths.Find(path.space, path.name);
    if (stored == nullptr || stored->computed) orders.Align(kPathKind, path.space, path.name, stored, BodyOf(path));
  }
  for (const auto& [id, path] : paths.items) {
    if (path.computed && !wanted.contains(id)) orders.Delete(kPathKind, path);
  }
}

void Networks::ShowUsage(Orders& orders) const {
  std::map<std::string, Usage> usage;
  for (const auto& [space, list] : traffic_) {
    for (const Traffic& traffic : list) {
      for (std::string id : traffic.route.links) {
        for (const Edge* edge = graph_.Find(traffic.route.network, id); edge != nullptr;
             id = edge->base_link, edge = graph_.Find(edge->base_network, id)) {
          usage[id].bandwidth += traffic.bandwidth;
          usage[id].channels.insert(traffic.channel);
        }
      }
    }
  }
  JsonWriter json;
  for (const auto& [id, link] : links.items) {
    const Edge* edge = graph_.Find(link.network, id);
    const auto problem = graph_.problems.find(id);
    const bool sound = problem == graph_.problems.end();
    // A loopback, or a link that is about to go.
    if (edge == nullptr && sound) continue;
    const std::optional<int64_t> available = sound ? FindAvailable(graph_, link, usage) : 0;
    json.BeginObject().Key("bandWidthAvailable");
    available ? json.Int(*available) : json.Null();
    json.Key("embeddedChannels").BeginArray();
    for (const std::string& channel : usage[id].channels) json.String(ShortId(channel, link.space));
    json.EndArray();
    if (sound && !has_operator_) json.Key("latencyNanos").Int(edge->delay);
    if (!sound) {
      json.Key("message").String(problem->second);
    } else if (absl::StrContains(link.status, R"("message":)")) {
      json.Key("message").Null();
    }
    orders.AlignStatus(kLinkKind, link, json.EndObject().Take());
  }
}

}  // namespace berth::k8shim::swm
