// The rules for ports and other tokens. Each takes a variant that has rows, and returns nothing if it passes.
#pragma once

#include <cstdint>
#include <optional>

#include "core/model/refusal.h"
#include "core/model/state.h"

namespace berth {

// Its answer is the same for every node.
[[nodiscard]] std::optional<Objection> CheckTokensAnywhere(const State& state, const Shape& shape, When when);
[[nodiscard]] std::optional<Objection> CheckTokensOnNode(const State& state, const Shape& shape, NodeId node,
                                                         When when);
// A token that the node holds already needs no room in its pool.
[[nodiscard]] std::optional<Objection> CheckTokenLimits(const State& state, const Shape& shape, NodeId node, When when);
// By how many tokens the pool exceeds its limit on the node, reserved ones included. Negative if it has places left.
[[nodiscard]] int64_t TokensBeyondLimit(const State& state, PoolId id, NodeId node, When when);
// Whether the holder that has just come to the node may let others with that token pass its limit.
[[nodiscard]] bool EasesTokenLimit(const State& state, TokenId id, NodeId node);

}  // namespace berth
