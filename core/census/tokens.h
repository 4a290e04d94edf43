// Counts who holds each token, and how many of each pool a node has. Each Acquire is paired with one Release.
#pragma once

#include "core/model/state.h"

namespace berth {

TokenId AcquireToken(Census& census, const TokenSpec& spec);
void Release(Census& census, TokenId id);

// None if nothing holds or wants it.
[[nodiscard]] TokenId FindToken(const Census& census, const TokenSpec& spec);

void CountTokens(Census& census, const Shape& shape, NodeId node, Presence change);
// Those that the node holds by itself. A sign of -1 gives them up.
void CountOwnTokens(Census& census, NodeId node, const NodeSpec& spec, int sign);

}  // namespace berth
