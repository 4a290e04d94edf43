#pragma once

#include <memory>

#include "core/model/effort.h"
#include "core/model/state.h"

namespace berth {

// The shape of the slots that hold a gang's `min_resources` for members like this one. They hold only the resources
// that it lists. They have the member's rules, unless the nodes that those allow are too small for the total: then the
// other members must have other rules, as executors do beside a driver, and the slots may be anywhere.
[[nodiscard]] std::shared_ptr<const ShapeSpec> SpareShape(const State& state, const Gang& gang, const ShapeSpec& member,
                                                          Effort& effort);

}  // namespace berth
