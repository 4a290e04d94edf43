#include "core/census/topologies.h"

#include <algorithm>

#include "core/placement/node_selection.h"
#include "core/placement/taints.h"

namespace berth {
namespace {

void Join(Topology& topology, NodeId node, const NodeSpec& spec) {
  if (const auto value = spec.labels.Find(topology.name))
    topology.nodes.Add(topology.domains.FindOrAdd(*value).first, node);
}

bool Belongs(const Region& region, const NodeSpec& node) {
  return std::ranges::all_of(region.keys, [&](const std::string& key) { return node.labels.Find(key).has_value(); }) &&
         !CheckNodeSelector(region.constraints, node) && !CheckNodeAffinity(region.constraints, node) &&
         !(region.honours_taints && CheckTaints(region.constraints, node));
}

bool Reaches(const Region& region, const Topology& topology, DomainId domain) {
  return std::ranges::any_of(topology.nodes.Of(domain), [&](NodeId node) { return region.nodes.Contains(node); });
}

}  // namespace

TopologyId AcquireTopology(State& state, const std::string& key) {
  const auto [id, added] = state.census.topologies.FindOrAdd(key);
  Topology& topology = state.census.topologies[id];
  ++topology.users;
  if (!added) return id;
  for (const NodeId node : state.nodes) Join(topology, node, state.nodes[node].spec);
  return id;
}

void Release(State& state, TopologyId id) {
  if (--state.census.topologies[id].users == 0) state.census.topologies.Remove(id);
}

RegionId AcquireRegion(State& state, const Spread& spread, const Constraints& constraints,
                       std::vector<std::string> keys) {
  Constraints relevant;
  if (!spread.ignores_node_selection) relevant = {constraints.node_selector, constraints.node_affinity};
  if (spread.honours_taints) relevant.tolerations = constraints.tolerations;
  keys.push_back(spread.term.topology_key);
  std::string name = spread.honours_taints ? "1" : "0";
  AppendToKey(KeyOf(relevant), name);
  for (const std::string& key : keys) AppendToKey(key, name);

  const auto [id, added] = state.census.regions.FindOrAdd(name);
  Region& region = state.census.regions[id];
  ++region.users;
  if (!added) return id;
  region.topology = AcquireTopology(state, spread.term.topology_key);
  region.keys = std::move(keys);
  region.constraints = std::move(relevant);
  region.honours_taints = spread.honours_taints;
  const Topology& topology = state.census.topologies[region.topology];
  for (const DomainId domain : topology.domains) {
    for (const NodeId node : topology.nodes.Of(domain)) {
      if (Belongs(region, state.nodes[node].spec)) region.nodes.Insert(node);
    }
    if (Reaches(region, topology, domain)) ++region.domains;
  }
  return id;
}

void Release(State& state, RegionId id) {
  if (--state.census.regions[id].users > 0) return;
  Release(state, state.census.regions[id].topology);
  state.census.regions.Remove(id);
}

bool JoinTopologies(State& state, NodeId node) {
  Census& census = state.census;
  const NodeSpec& spec = state.nodes[node].spec;
  for (const TopologyId id : census.topologies) Join(census.topologies[id], node, spec);
  bool changed = false;
  for (const RegionId id : census.regions) {
    Region& region = census.regions[id];
    if (!Belongs(region, spec)) continue;
    const Topology& topology = census.topologies[region.topology];
    if (!Reaches(region, topology, topology.nodes.OwnerOf(node))) {
      ++region.domains;
      changed = true;
    }
    region.nodes.Insert(node);
  }
  return changed;
}

bool LeaveTopologies(State& state, NodeId node) {
  Census& census = state.census;
  bool changed = false;
  for (const RegionId id : census.regions) {
    Region& region = census.regions[id];
    if (!region.nodes.Contains(node)) continue;
    region.nodes.Erase(node);
    const Topology& topology = census.topologies[region.topology];
    if (!Reaches(region, topology, topology.nodes.OwnerOf(node))) {
      --region.domains;
      changed = true;
    }
  }
  for (const TopologyId id : census.topologies) {
    Topology& topology = census.topologies[id];
    const DomainId domain = topology.nodes.OwnerOf(node);
    topology.nodes.Remove(node);
    if (domain && topology.nodes.Of(domain).empty()) topology.domains.Remove(domain);
  }
  return changed;
}

}  // namespace berth
