#pragma once

#include <string>

#include "core/solver/problem.h"

namespace berth::solver {

// The first rule of the problem that a feasible solution breaks, or nothing. For tests and benchmarks: it shares no
// code with the search.
[[nodiscard]] std::string Audit(const Problem& problem, const Solution& solution);

}  // namespace berth::solver
