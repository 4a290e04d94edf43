#include "core/placement/spread.h"

#include <algorithm>

namespace berth {

int64_t ExcessSkew(const Census& census, const Shape& shape, const Spread& spread, const Tally& tally, NodeId node,
                   When when) {
  const int64_t least_allowed =
      int64_t{census.Around(tally, node).Taken(when)} + (shape.IsIn(tally.selection) ? 1 : 0) - spread.max_skew;
  const uint32_t domains = census.regions[tally.region].domains;
  if (domains < spread.min_domains) return std::max<int64_t>(least_allowed, 0);
  const Levels& levels = tally.LevelsAt(when);
  return levels.AllReach(least_allowed, domains) ? 0 : least_allowed - levels.Least(domains);
}

std::optional<Objection> CheckSpread(const State& state, const Shape& shape, NodeId node, When when) {
  const Census& census = state.census;
  const std::vector<TallyId>& tallies = shape.rows->spread;
  for (const TallyId id : tallies) {
    const Tally& tally = census.tallies[id];
    if (!census.DomainOf(tally, node)) return Objection{Rule::kTopologyKeyMissing, census.KeyOf(tally)};
  }
  for (size_t i = 0; i < tallies.size(); ++i) {
    const Tally& tally = census.tallies[tallies[i]];
    if (ExcessSkew(census, shape, shape.spec->relations.spread[i], tally, node, when) > 0) {
      return Objection{Rule::kSpread, census.KeyOf(tally)};
    }
  }
  return std::nullopt;
}

}  // namespace berth
