#pragma once

#include <optional>

#include "core/model/constraints.h"
#include "core/model/inputs.h"
#include "core/model/refusal.h"

// The rules by which a node keeps asks away. Pure; each returns nothing if the node passes.
namespace berth {

[[nodiscard]] std::optional<Refusal> CheckCordon(const Constraints& constraints, const NodeSpec& node);
// Names the first taint that is not tolerated.
[[nodiscard]] std::optional<Refusal> CheckTaints(const Constraints& constraints, const NodeSpec& node);

// Those that only discourage, and are not tolerated.
[[nodiscard]] int64_t CountSoftTaints(const Constraints& constraints, const NodeSpec& node);

}  // namespace berth
