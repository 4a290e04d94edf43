// How a declared gang is shown to shims and to people.
#pragma once

#include "core/model/state.h"

namespace berth {

[[nodiscard]] GangState ShownState(const State& state, GangId id);
[[nodiscard]] GangStatus StatusOf(const State& state, GangId id);

}  // namespace berth
