#pragma once

#include <string>
#include <vector>

#include "core/replay/rerun.h"

namespace berth::replay {

// The lines of two tables, one by queue and one by resource, in which a figure that changes reads "before -> after".
[[nodiscard]] std::vector<std::string> Compare(const Outcome& before, const Outcome& after);

// As "250ms", "12.5s" or "3h20m".
[[nodiscard]] std::string FormatSpan(Nanos span);

}  // namespace berth::replay
