#include "core/placement/affinity.h"

#include <algorithm>

namespace berth {
namespace {

bool IsFirst(const Census& census, const Shape& shape, When when) {
  return std::ranges::all_of(shape.rows->affinity, [&](TallyId id) {
    return census.tallies[id].total.Taken(when) == 0 && shape.IsIn(census.tallies[id].selection);
  });
}

std::optional<Objection> CheckAbsent(const Census& census, const std::vector<TallyId>& tallies, NodeId node,
                                     When when) {
  for (const TallyId id : tallies) {
    const Tally& tally = census.tallies[id];
    if (census.Around(tally, node).Taken(when) == 0) continue;
    if (!tally.IsGuard()) return Objection{Rule::kAntiAffinity, census.KeyOf(tally)};
    return Objection{tally.kind == Tally::Kind::kGuard ? Rule::kOthersAntiAffinity : Rule::kOthersSpread,
                     census.KeyOf(tally)};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Objection> CheckAffinity(const State& state, const Shape& shape, NodeId node, When when) {
  const Census& census = state.census;
  for (const TallyId id : shape.rows->affinity) {
    const Tally& tally = census.tallies[id];
    if (!census.DomainOf(tally, node)) return Objection{Rule::kTopologyKeyMissing, census.KeyOf(tally)};
    if (census.Around(tally, node).Staying(when) == 0 && !IsFirst(census, shape, when)) {
      return Objection{Rule::kAffinity, census.KeyOf(tally)};
    }
  }
  return when == When::kNow ? std::nullopt : CheckAffinity(state, shape, node, When::kNow);
}

std::optional<Objection> CheckAntiAffinity(const State& state, const Shape& shape, NodeId node, When when) {
  return CheckAbsent(state.census, shape.rows->anti_affinity, node, when);
}

std::optional<Objection> CheckGuards(const State& state, const Shape& shape, NodeId node, When when) {
  return CheckAbsent(state.census, shape.guards, node, when);
}

}  // namespace berth
