#pragma once

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "core/solver/workspace.h"

namespace berth::solver {

// Up to `count` options for a workload that was refused for a reason that the search cannot see. The next best hosts
// often share that reason, so three kinds take turns: the best hosts without related workloads, the hosts of related
// ones, and hosts from anywhere in the order. Related are `recent` (latest first), partners and judged workloads.
//
// `ranks` are ascending indices into the workload's options, and the result is drawn from them.
std::vector<int32_t> Scatter(Workspace& space, int32_t workload, absl::Span<const int32_t> ranks,
                             absl::Span<const int32_t> recent, size_t count, Effort& effort);

}  // namespace berth::solver
