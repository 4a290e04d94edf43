// The rule that keeps tasks even across domains. A reservation fills its domain, but does not raise the emptiest.
#pragma once

#include <optional>

#include "core/model/refusal.h"
#include "core/model/state.h"

namespace berth {

// For a variant that has rows. Nothing if the node passes.
[[nodiscard]] std::optional<Objection> CheckSpread(const State& state, const Shape& shape, NodeId node, When when);

// By how many tasks the node's domain would be over the skew. The node must have the key.
[[nodiscard]] int64_t ExcessSkew(const Census& census, const Shape& shape, const Spread& spread, const Tally& tally,
                                 NodeId node, When when);

}  // namespace berth
