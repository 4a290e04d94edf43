#pragma once

#include <cstdint>
#include <memory>

#include "core/solver/problem.h"

namespace berth::solver {

// Finds the assignment of the largest value, in slices. The result depends on the problem, the budget and the Judge's
// answers, and not on how the work is sliced. A copy is an independent search.
class Solver {
 public:
  static constexpr int64_t kDefaultBudget = 200'000'000;

  // Does next to no work. `budget` is in units of Effort.
  explicit Solver(Problem problem, int64_t budget = kDefaultBudget);
  Solver(const Solver& other);
  Solver& operator=(const Solver& other);
  ~Solver();

  // Works until the effort is exhausted, or a little longer. Returns whether the search has ended.
  bool Advance(Judge judge, Effort& effort);
  // Once it has ended. If every workload can stay on its current host, no worse or equal assignment replaces that one.
  [[nodiscard]] const Solution& solution() const;
  [[nodiscard]] const Problem& problem() const;

 private:
  class Search;
  std::unique_ptr<Search> search_;
};

}  // namespace berth::solver
