#include "core/solver/strategy.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace berth::solver {
namespace {

constexpr int64_t kMostAssignmentsWhenSmall = int64_t{1} << 24;
constexpr int64_t kIdleRepairRoundsPerWorkload = 100;
// Where counting has proven that there is no solution, repair only sharpens the obstacle.
constexpr int64_t kIdleRoundsWhenHopeless = 10;
// A refusal costs its user more than a little value does, so repair goes on for at least this long before one.
constexpr int64_t kEffortBeforeRefusing = 40'000'000;

bool IsSmall(const Instance& instance) {
  int64_t assignments = 1;
  for (const std::vector<Option>& options : instance.options) {
    assignments *= std::ssize(options);
    if (assignments > kMostAssignmentsWhenSmall) return false;
  }
  return true;
}

}  // namespace

Strategy::Strategy(const std::shared_ptr<const Instance>& instance, int64_t budget)
    : space_(instance),
      tree_(instance),
      small_(IsSmall(*instance)),
      budget_(budget),
      opening_(std::max(budget / 16, space_.RouterPatience())),
      diagnosis_(instance) {}

bool Strategy::Step(Judge judge, Effort& effort) {
  const int64_t before = effort.spent();
  RunStage(judge, effort);
  spent_ += effort.spent() - before;
  return stage_ == Stage::kEnded;
}

void Strategy::RunStage(Judge judge, Effort& effort) {
  switch (stage_) {
    case Stage::kOpen:
      if (!opening_.Run(space_, judge, effort)) return;
      if (space_.layout.now().feasible()) return Adopt(space_.layout.now(), effort);
      repair_.Start(space_, effort);
      stage_ = Stage::kConstruct;
      return;
    case Stage::kConstruct:
      if (!repair_.RunRound(space_, tree_, judge, effort)) return;
      if (repair_.nearest().feasible()) return Adopt(repair_.nearest(), effort);
      stage_ = Stage::kCount;
      return;
    case Stage::kCount:
      if (!shortage_.Run(*space_.instance, effort)) return;
      solution_.exact = shortage_.proven();
      stage_ = Stage::kRepair;
      return;
    case Stage::kRepair:
      if (spent_ >= budget_) return Finish(effort);
      if (repair_.RunRound(space_, tree_, judge, effort)) AfterRepairRound(effort);
      return;
    case Stage::kProve:
      if (tree_.Run(space_, judge, effort) || spent_ >= proof_ends_) AfterProof(effort);
      return;
    case Stage::kAnneal:
      if (spent_ < budget_ && !annealing_.RunRound(space_, tree_, judge, effort)) return;
      if (spent_ < budget_ && !annealing_.Stalled() && annealing_.best().value < space_.instance->ceiling) return;
      best_ = annealing_.best();
      return StartLastProof(effort);
    case Stage::kClose:
      if (closing_.Run(space_, tree_, judge, effort)) Answer(closing_.result());
      return;
    case Stage::kDiagnose:
      if (!diagnosis_.Run(space_, judge, effort)) return;
      if (!diagnosis_.obstacle()) return Adopt(space_.layout.now(), effort);
      solution_.obstacle = *diagnosis_.obstacle();
      stage_ = Stage::kEnded;
      return;
    case Stage::kEnded:
      return;
  }
}

void Strategy::AfterRepairRound(Effort& effort) {
  if (repair_.nearest().feasible()) return Adopt(repair_.nearest(), effort);
  const int64_t workloads = space_.instance->workloads();
  if (solution_.exact) {
    if (repair_.idle_rounds() >= kIdleRoundsWhenHopeless) Finish(effort);
  } else if (RepairStalled()) {
    StartLastProof(effort);
  } else if (!tried_refuting_ && repair_.idle_rounds() >= workloads) {
    tried_refuting_ = true;
    StartProof(BriefProof() + spent_ / 2, false, effort);
  }
}

bool Strategy::RepairStalled() const {
  const int64_t idle = repair_.idle_rounds() / space_.instance->workloads();
  return small_ ? idle >= 4 : idle >= kIdleRepairRoundsPerWorkload && spent_ >= kEffortBeforeRefusing;
}

void Strategy::Adopt(const Assignment& feasible, Effort& effort) {
  best_ = feasible;
  has_best_ = true;
  StartProof(BriefProof(), false, effort);
}

int64_t Strategy::BriefProof() const {
  const int64_t workloads = space_.instance->workloads();
  return 5000 + 200 * workloads + 4 * workloads * workloads;
}

void Strategy::StartLastProof(Effort& effort) { StartProof(small_ ? budget_ : spent_ / 4, true, effort); }

void Strategy::StartProof(int64_t allowance, bool last, Effort& effort) {
  solution_.exact = has_best_ && best_.value == space_.instance->ceiling;
  if (solution_.exact || spent_ >= budget_) return Finish(effort);
  allowance = std::min(allowance, budget_ - spent_);
  proof_ends_ = spent_ + allowance;
  last_proof_ = last;
  Round round{.workloads = std::vector<int32_t>(space_.instance->workloads()),
              .min_value = has_best_ ? best_.value + 1 : kAnyValue,
              .maximises = has_best_ || last,
              .router_patience = allowance / 4};
  std::iota(round.workloads.begin(), round.workloads.end(), 0);
  tree_.Start(std::move(round), space_, effort);
  stage_ = Stage::kProve;
}

void Strategy::AfterProof(Effort& effort) {
  const bool first_find = !has_best_ && tree_.found() != nullptr;
  if (tree_.found() != nullptr) {
    best_ = *tree_.found();
    has_best_ = true;
  }
  solution_.exact = tree_.Exhausted();
  if (solution_.exact || (last_proof_ && !first_find)) return Finish(effort);
  if (has_best_) {
    annealing_.Start(best_, space_, effort);
    stage_ = Stage::kAnneal;
  } else {
    repair_.Resume(space_, effort);
    stage_ = Stage::kRepair;
  }
}

void Strategy::Finish(Effort& effort) {
  if (has_best_) {
    closing_.Start(best_, budget_ / 16, space_, effort);
    stage_ = Stage::kClose;
  } else {
    space_.layout.Load(repair_.nearest(), effort);
    stage_ = Stage::kDiagnose;
  }
}

void Strategy::Answer(const Assignment& feasible) {
  solution_.feasible = true;
  solution_.exact |= feasible.value == space_.instance->ceiling;
  solution_.value = feasible.value;
  solution_.hosts = feasible.hosts;
  solution_.routes = feasible.routes;
  stage_ = Stage::kEnded;
}

}  // namespace berth::solver
