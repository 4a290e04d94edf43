// All the hard rules whose answer depends on other tasks.
#pragma once

#include <optional>

#include "core/model/refusal.h"
#include "core/model/state.h"

namespace berth {

// The first that the node fails, if any. For a variant.
[[nodiscard]] std::optional<Objection> CheckRelations(const State& state, const Shape& shape, NodeId node, When when);

// Whether CheckRelations can ever refuse the variant.
[[nodiscard]] bool HasHardRelations(const Shape& shape);

// Whether the variant may come nearer to passing once the task has gone.
[[nodiscard]] bool MayBeInTheWay(const State& state, const Shape& shape, const Task& task);

}  // namespace berth
