#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/gang/lineup.h"

namespace berth {

// Where a gang's members go.
struct Layout {
  std::vector<NodeId> nodes;  // For each place. None for those that do not fit.
  uint32_t fitting = 0;
  std::optional<std::string> domain;
  Refusals refusals;  // Of the first place that does not fit, if nodes refuse it outside the domain too.

  [[nodiscard]] bool whole() const { return fitting == nodes.size(); }
};

// A layout that passes every rule of every member now or, if none is found, the one with the most members. It is exact
// for members that are all alike and have no rules about other tasks.
[[nodiscard]] Layout FindLayout(const Scene& scene, const Lineup& lineup);

// Whether the members fit on these nodes, in some order. It does not ask for one domain.
[[nodiscard]] bool FitsAsLaidOut(const Scene& scene, const Lineup& lineup, const std::vector<NodeId>& nodes, When when);

}  // namespace berth
