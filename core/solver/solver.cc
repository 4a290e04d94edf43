#include "core/solver/solver.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/solver/diagnosis.h"
#include "core/solver/instance.h"
#include "core/solver/strategy.h"

namespace berth::solver {
namespace {

// The search sees only steps of this size, never the caller's slices, so those cannot change its course.
constexpr int64_t kStep = 1000;

}  // namespace

class Solver::Search {
 public:
  Search(Problem problem, int64_t budget)
      : problem_(std::make_shared<const Problem>(std::move(problem))), budget_(budget) {
    building_.problem = problem_;
  }

  bool Advance(Judge judge, Effort& effort) {
    while (!ended_ && !effort.Exhausted()) {
      Effort step(kStep);
      step.Spend(1);
      if (strategy_) {
        ended_ = strategy_->Step(judge, step);
      } else {
        Prepare(step);
        budget_ -= step.spent();
      }
      effort.Spend(step.spent());
    }
    return ended_;
  }

  [[nodiscard]] const Solution& solution() const { return strategy_ ? strategy_->solution() : refusal_; }
  [[nodiscard]] const Problem& problem() const { return *problem_; }

 private:
  void Prepare(Effort& step) {
    if (!building_.Build(step)) return;
    for (int32_t workload = 0; workload < building_.workloads(); ++workload) {
      if (!building_.options[workload].empty()) continue;
      refusal_ = {.exact = true, .obstacle = NoOption(building_, workload)};
      ended_ = true;
      return;
    }
    step.Spend(100 + building_.free.size() / 8 + problem_->links.size() + 4 * problem_->flows.size());
    strategy_.emplace(std::make_shared<const Instance>(std::move(building_)), budget_);
  }

  std::shared_ptr<const Problem> problem_;
  int64_t budget_;  // Less what indexing has taken.
  Instance building_;
  std::optional<Strategy> strategy_;
  Solution refusal_;
  bool ended_ = false;
};

Solver::Solver(Problem problem, int64_t budget) : search_(std::make_unique<Search>(std::move(problem), budget)) {}

Solver::Solver(const Solver& other) : search_(std::make_unique<Search>(*other.search_)) {}

Solver& Solver::operator=(const Solver& other) {
  if (this != &other) search_ = std::make_unique<Search>(*other.search_);
  return *this;
}

Solver::~Solver() = default;

bool Solver::Advance(Judge judge, Effort& effort) { return search_->Advance(judge, effort); }

const Solution& Solver::solution() const { return search_->solution(); }

const Problem& Solver::problem() const { return search_->problem(); }

}  // namespace berth::solver
