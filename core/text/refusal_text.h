#pragma once

#include <string>

#include "core/model/decisions.h"
#include "core/model/refusal.h"

namespace berth {

inline constexpr size_t kMaxRefusalsShown = 16;

// Those that refuse the most nodes first, and at most kMaxRefusalsShown.
[[nodiscard]] Refusals MostTelling(Refusals refusals);

// A sentence or two for people, short however many nodes refuse:
//   0 of 120 nodes fit: 96 lack memory (needs 48Gi, most free is 41Gi on n17), 24 have taint spot:NoSchedule.
[[nodiscard]] std::string DescribeRefusals(const Refusals& refusals);

// For what refuses an ensemble as a whole, such as a quota.
[[nodiscard]] std::string DescribeGroupRefusal(const Refusal& refusal);
// Why one node refuses, as in "Node n2 lacks cpu (needs 4, none is free)."
[[nodiscard]] std::string DescribeNodeRefusal(const std::string& node, Refusal refusal);

// What follows that for an ask that has been refused more than once.
[[nodiscard]] std::string DescribeRepeats(uint32_t count, Nanos span);

// Why its victims are stopped, as a sentence for their owners.
[[nodiscard]] std::string DescribeDisruption(const Disruption& disruption);

}  // namespace berth
