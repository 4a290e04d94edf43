#pragma once

#include <optional>
#include <string>

#include "core/model/decisions.h"
#include "core/model/state.h"

namespace berth::replay {

struct Difference {
  std::string recorded;
  std::string replayed;
};

// The first decision that is not the same in both, in words. The state gives tasks their names.
[[nodiscard]] std::optional<Difference> FindDifference(const State& state, const Decisions& recorded,
                                                       const Decisions& replayed);

[[nodiscard]] size_t CountOf(const Decisions& decisions);

}  // namespace berth::replay
