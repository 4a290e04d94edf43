#include "core/placement/preferences.h"

#include <algorithm>

#include "core/placement/node_selection.h"
#include "core/placement/spread.h"
#include "core/placement/taints.h"

namespace berth {
namespace {

// More than all excesses together.
constexpr int64_t kLacksKey = int64_t{1} << 40;

constexpr size_t kMostDomainsToCompare = 16;

int64_t NeighbourPenalty(const Census& census, int64_t weight, const Tally& tally, NodeId node) {
  const Presence around = census.Around(tally, node);
  if (weight > 0) return tally.total.present > 0 && around.present == 0 ? weight : 0;
  if (around == Presence{}) return 0;
  return -weight * (around.Taken(When::kNow) - tally.now.Least(census.regions[tally.region].domains));
}

int64_t SpreadPenalty(const Census& census, const Shape& shape, const Spread& spread, const Tally& tally, NodeId node) {
  if (census.DomainOf(tally, node)) return ExcessSkew(census, shape, spread, tally, node, When::kNow);
  return spread.by_default ? 0 : kLacksKey;
}

// Calls `weigh` with each preference's tally and its penalty as a function of the node, and adds up the answers.
template <typename Weigh>
Penalty SumOverPreferences(const Census& census, const Shape& shape, bool packs, Weigh weigh) {
  const Relations& relations = shape.spec->relations;
  Penalty sum;
  for (size_t i = 0; i < relations.preferred_neighbours.size(); ++i) {
    const Tally& tally = census.tallies[shape.rows->preferred_neighbours[i]];
    const int64_t weight = relations.preferred_neighbours[i].weight;
    sum.neighbours += weigh(tally, [&](NodeId node) { return NeighbourPenalty(census, weight, tally, node); });
  }
  for (size_t i = 0; i < relations.preferred_spread.size(); ++i) {
    const Tally& tally = census.tallies[shape.rows->preferred_spread[i]];
    const Spread& spread = relations.preferred_spread[i];
    if (spread.by_default && packs) continue;
    sum.spread += weigh(tally, [&](NodeId node) { return SpreadPenalty(census, shape, spread, tally, node); });
  }
  return sum;
}

}  // namespace

Tier TierOf(const Constraints& constraints, const NodeSpec& node) {
  Tier tier{.taints = CountSoftTaints(constraints, node)};
  for (const auto& [weight, term] : constraints.preferred_nodes) {
    if (Matches(term, node)) tier.negated_weight -= weight;
  }
  return tier;
}

Penalty PenaltyOf(const State& state, const Shape& shape, NodeId node, bool packs) {
  return SumOverPreferences(state.census, shape, packs,
                            [&](const Tally&, const auto& penalty) { return penalty(node); });
}

Penalty LeastPenalty(const State& state, const Shape& shape, const NodeSet& nodes, bool packs) {
  return SumOverPreferences(state.census, shape, packs, [&](const Tally& tally, const auto& penalty) -> int64_t {
    const Topology& topology = state.census.topologies[tally.topology];
    if (topology.domains.size() > kMostDomainsToCompare) return 0;
    int64_t least = kLacksKey;
    size_t with_key = 0;
    for (const DomainId domain : topology.domains) {
      const std::vector<NodeId>& members = topology.nodes.Of(domain);
      with_key += members.size();
      const int64_t here = penalty(members.front());
      if (here < least && std::ranges::any_of(members, [&](NodeId node) { return nodes.Contains(node); })) least = here;
    }
    // The id of no node stands for those that lack the key.
    return with_key < state.declared_nodes ? std::min(least, penalty(NodeId{})) : least;
  });
}

}  // namespace berth
