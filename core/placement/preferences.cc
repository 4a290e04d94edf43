#include "core/placement/preferences.h"

#include "core/placement/node_selection.h"
#include "core/placement/spread.h"
#include "core/placement/taints.h"

namespace berth {
namespace {

// More than all excesses together.
constexpr int64_t kLacksKey = int64_t{1} << 40;

int64_t NeighbourPenalty(const Census& census, int64_t weight, const Tally& tally, NodeId node) {
  const Presence around = census.Around(tally, node);
  if (weight > 0) return tally.total.present > 0 && around.present == 0 ? weight : 0;
  if (around == Presence{}) return 0;
  return -weight * (around.Taken(When::kNow) - tally.now.Least(census.regions[tally.region].domains));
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
  const Census& census = state.census;
  const Relations& relations = shape.spec->relations;
  Penalty penalty;
  for (size_t i = 0; i < relations.preferred_neighbours.size(); ++i) {
    penalty.neighbours += NeighbourPenalty(census, relations.preferred_neighbours[i].weight,
                                           census.tallies[shape.rows->preferred_neighbours[i]], node);
  }
  for (size_t i = 0; i < relations.preferred_spread.size(); ++i) {
    const Spread& spread = relations.preferred_spread[i];
    const Tally& tally = census.tallies[shape.rows->preferred_spread[i]];
    if (spread.by_default && packs) continue;
    if (census.DomainOf(tally, node)) {
      penalty.spread += ExcessSkew(census, shape, spread, tally, node, When::kNow);
    } else if (!spread.by_default) {
      penalty.spread += kLacksKey;
    }
  }
  return penalty;
}

}  // namespace berth
