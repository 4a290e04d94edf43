// What the solver's tests share.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "core/solver/solver.h"

namespace berth::solver {

// A Judge. Like the engine's, it sees company and spread only once every judged workload has a host.
struct Rules {
  std::vector<int32_t> operator()(absl::Span<const int32_t> hosts, Effort& effort) const;
  // Marks the workloads that the rules name as judged.
  void Mark(Problem& problem) const;

  std::vector<int32_t> apart;                         // No two in one domain.
  std::vector<std::pair<int32_t, int32_t>> together;  // The first needs the second on its host.
  std::vector<int32_t> spread;                        // Domains' counts differ by at most one.
  int32_t domain_size = 1;                            // Consecutive hosts form a domain.
  int32_t domains = 0;                                // For `spread`.
};

struct Outcome {
  Solution solution;
  int64_t spent = 0;
  int64_t longest_slice = 0;
};

Outcome RunToEnd(Solver& solver, const Rules& rules = {}, int64_t slice = 100'000);
Solution Solve(Problem problem, const Rules& rules = {});

// The best value over every assignment and every combination of routes, or nothing if none is feasible.
std::optional<int64_t> SearchExhaustively(const Problem& problem, const Rules& rules);

}  // namespace berth::solver
