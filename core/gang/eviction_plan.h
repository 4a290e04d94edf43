#pragma once

#include <optional>
#include <vector>

#include "core/gang/layout.h"
#include "core/preemption/suspects.h"

namespace berth {

// Proven by trial: once these victims and whatever is already leaving are gone, the whole gang passes every rule and
// quota as it is laid out.
struct EvictionPlan {
  Layout layout;
  std::vector<TaskId> victims;  // Least important first. There may be none.
};

// `being_vacated` are the nodes where more is leaving than is reserved.
[[nodiscard]] std::optional<EvictionPlan> PlanEvictions(const Scene& scene, const Lineup& lineup, Suspects& suspects,
                                                        const std::vector<NodeId>& being_vacated);

}  // namespace berth
