// The rules that keep an ask near or away from other tasks. Each takes a variant that has rows, and returns nothing if
// the node passes.
#pragma once

#include <optional>

#include "core/model/refusal.h"
#include "core/model/state.h"

namespace berth {

// Eventually it must hold now too, since stopping pods is no way to meet it. A reservation does not meet it either, but
// keeps another ask from being the first.
[[nodiscard]] std::optional<Objection> CheckAffinity(const State& state, const Shape& shape, NodeId node, When when);
[[nodiscard]] std::optional<Objection> CheckAntiAffinity(const State& state, const Shape& shape, NodeId node,
                                                         When when);
// The anti-affinity of other tasks, and the spread of reservations.
[[nodiscard]] std::optional<Objection> CheckGuards(const State& state, const Shape& shape, NodeId node, When when);

}  // namespace berth
