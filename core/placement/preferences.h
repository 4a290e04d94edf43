// How far a node is from what an ask prefers. Lower is better; the tier comes first, and then the penalty.
#pragma once

#include <compare>
#include <cstdint>

#include "core/model/state.h"

namespace berth {

// Changes only when the node is edited.
struct Tier {
  int64_t taints = 0;
  int64_t negated_weight = 0;
  friend std::strong_ordering operator<=>(const Tier&, const Tier&) = default;
};

[[nodiscard]] Tier TierOf(const Constraints& constraints, const NodeSpec& node);

// Depends on other tasks. Never below zero.
struct Penalty {
  int64_t neighbours = 0;
  int64_t spread = 0;
  friend std::strong_ordering operator<=>(const Penalty&, const Penalty&) = default;
};

// For a variant. `packs` says that nodes are bin-packed.
[[nodiscard]] Penalty PenaltyOf(const State& state, const Shape& shape, NodeId node, bool packs);
// None of the nodes has less. It knows, for one, that a spread over zones cannot be met inside the one preferred zone.
[[nodiscard]] Penalty LeastPenalty(const State& state, const Shape& shape, const NodeSet& nodes, bool packs);

}  // namespace berth
