#include "core/solver/annealing.h"

#include <algorithm>
#include <vector>

#include "core/solver/neighbourhood.h"

namespace berth::solver {
namespace {

constexpr int32_t kIdleCyclesToStall = 3;
constexpr int64_t kIdleEffortToStall = 30'000'000;
// A cycle ends with its rounds or, where those are costly, with its effort.
constexpr int64_t kFirstRoundsPerWorkload = 4;
constexpr int64_t kFirstEffort = 5'000'000;
constexpr int64_t kWhole = 1024;
constexpr int32_t kMostDoublings = 3;
constexpr int32_t kLeastSize = 3;
constexpr int32_t kSizeRange = 16;
constexpr int32_t kMostWidth = 16;

int64_t Regret(const Instance& instance, const Assignment& assignment, int32_t workload) {
  return instance.options[workload].front().value - assignment.values[workload];
}

}  // namespace

void Annealing::Start(const Assignment& feasible, Workspace& space, Effort& effort) {
  best_ = feasible;
  noted_value_ = best_.value;
  StartCycle(space, effort);
}

bool Annealing::Stalled() const {
  // Only the end of a cycle shows what it has gained.
  if (rounds_ > 0 || cycle_ - noted_cycle_ < 2) return false;
  return cycle_ - noted_cycle_ > kIdleCyclesToStall || spent_ - noted_spent_ > kIdleEffortToStall;
}

void Annealing::StartCycle(Workspace& space, Effort& effort) {
  const Instance& instance = *space.instance;
  space.layout.Load(best_, effort);
  space.layout.Save(current_, effort);
  // A median, because a few penalties may dwarf all else.
  std::vector<int64_t> regrets;
  for (int32_t workload = 0; workload < instance.workloads(); ++workload) {
    if (const int64_t regret = Regret(instance, best_, workload); regret > 0) regrets.push_back(regret);
  }
  std::ranges::sort(regrets);
  effort.Spend(4 * best_.hosts.size());
  scale_ = regrets.empty() ? 0 : regrets[(regrets.size() - 1) / 2];
  rounds_ = 0;
  spent_before_cycle_ = spent_;
}

int64_t Annealing::LeftOfCycle() const {
  const int32_t doublings = std::min(cycle_, kMostDoublings);
  const int64_t by_rounds = kWhole * rounds_ / ((kFirstRoundsPerWorkload * std::ssize(best_.hosts)) << doublings);
  const int64_t by_effort = kWhole * (spent_ - spent_before_cycle_) / (kFirstEffort << doublings);
  return std::max<int64_t>(0, kWhole - std::max(by_rounds, by_effort));
}

bool Annealing::RunRound(Workspace& space, Tree& tree, Judge judge, Effort& effort) {
  const int64_t before = effort.spent();
  if (!searching_) tree.Start(Plan(space, effort), space, effort);
  searching_ = !tree.Run(space, judge, effort);
  if (!searching_) Conclude(space, tree, effort);
  spent_ += effort.spent() - before;
  return !searching_;
}

// One workload must leave its host, or the round would mostly find what it started from.
Round Annealing::Plan(Workspace& space, Effort& effort) const {
  const Instance& instance = *space.instance;
  Random& random = space.random;
  int32_t seed = random.Below(instance.workloads());
  const int32_t other = random.Below(instance.workloads());
  if (Regret(instance, current_, other) > Regret(instance, current_, seed)) seed = other;

  Round round{.barred_host = current_.hosts[seed], .maximises = true, .width = random.Between(2, kMostWidth)};
  int32_t wanted_host = kNone;
  if (random.OneIn(instance.is_judged(seed) ? 2 : 5)) {
    round.first_host = instance.options[seed][random.Skewed(instance.options[seed].size())].host;
    if (instance.is_judged(seed) || !space.layout.Fits(seed, round.first_host)) wanted_host = round.first_host;
  }
  round.workloads = DrawNeighbourhood(space, seed, wanted_host, kLeastSize + random.Skewed(kSizeRange), effort);
  round.max_tries = 8 + 4 * std::ssize(round.workloads);
  round.router_patience = random.OneIn(8) ? space.RouterPatience() : 0;
  round.min_value = current_.value - DrawSacrifice(random);
  return round;
}

// The first cycle only climbs. Each one that gains nothing makes the next hotter.
int64_t Annealing::DrawSacrifice(Random& random) const {
  if (cycle_ == 0) return 0;
  const int32_t sixteenths = random.Below(16 + 16 * (cycle_ - noted_cycle_));
  return static_cast<int64_t>(__int128{scale_} * LeftOfCycle() * sixteenths / (16 * kWhole));
}

void Annealing::Conclude(Workspace& space, const Tree& tree, Effort& effort) {
  if (tree.found() != nullptr) {
    space.layout.Load(*tree.found(), effort);
    space.layout.Save(current_, effort);
    if (current_.value > best_.value) space.layout.Save(best_, effort);
  } else {
    space.layout.Load(current_, effort);
  }
  if (best_.value - noted_value_ > scale_ / 8) {
    noted_value_ = best_.value;
    noted_cycle_ = cycle_;
    noted_spent_ = spent_;
  }
  ++rounds_;
  if (LeftOfCycle() > 0) return;
  ++cycle_;
  StartCycle(space, effort);
}

}  // namespace berth::solver
