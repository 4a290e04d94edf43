#include "core/solver/annealing.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/solver/neighbourhood.h"

namespace berth::solver {
namespace {

constexpr int32_t kIdleCyclesToStall = 2;
constexpr int32_t kFirstRoundsPerWorkload = 4;
constexpr int32_t kMostDoublings = 3;
constexpr int32_t kMostWidth = 8;
constexpr int32_t kRoundsPerLeap = 3;
constexpr int32_t kLeastSize = 2;
constexpr int32_t kSizeRange = 24;
constexpr int32_t kTriesPerWorkload = 6;
constexpr int32_t kRoundsPerRerouting = 8;
constexpr int32_t kHeatSixteenths = 32;
constexpr int32_t kNotableFraction = 8;

int64_t Regret(const Instance& instance, const Assignment& assignment, int32_t workload) {
  return instance.options[workload].front().value - assignment.values[workload];
}

}  // namespace

void Annealing::Start(const Assignment& feasible, Workspace& space, Effort& effort) {
  best_ = feasible;
  StartCycle(space, effort);
}

bool Annealing::Stalled() const { return idle_cycles_ >= kIdleCyclesToStall; }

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
  value_before_cycle_ = best_.value;
  cycle_rounds_ = rounds_left_ = kFirstRoundsPerWorkload * int64_t{instance.workloads()}
                                 << std::min<int>(cycle_, kMostDoublings);
}

bool Annealing::RunRound(Workspace& space, Tree& tree, Judge judge, Effort& effort) {
  if (!std::exchange(searching_, true)) tree.Start(Plan(space, effort), space, effort);
  if (!tree.Run(space, judge, effort)) return false;
  searching_ = false;
  Conclude(space, tree, effort);
  return true;
}

Round Annealing::Plan(Workspace& space, Effort& effort) const {
  const Instance& instance = *space.instance;
  Random& random = space.random;
  int32_t seed = random.Below(instance.workloads());
  if (const int32_t other = random.Below(instance.workloads());
      Regret(instance, current_, other) > Regret(instance, current_, seed)) {
    seed = other;
  }
  Round round{.barred_host = current_.hosts[seed], .maximises = true, .width = random.Between(2, kMostWidth)};
  const std::vector<Option>& options = instance.options[seed];
  if (random.OneIn(kRoundsPerLeap)) round.first_host = options[random.Skewed(options.size())].host;
  const bool blocked =
      round.first_host != kNone && (instance.is_judged(seed) || !space.layout.Fits(seed, round.first_host));
  round.workloads = DrawNeighbourhood(space, seed, blocked ? round.first_host : kNone,
                                      kLeastSize + random.Skewed(kSizeRange), effort);
  round.max_tries = 8 + kTriesPerWorkload * std::ssize(round.workloads);
  round.router_patience = random.OneIn(kRoundsPerRerouting) ? space.RouterPatience() : 0;
  const int64_t heat = cycle_ == 0 ? 0
                                   : static_cast<int64_t>(__int128{scale_} * rounds_left_ *
                                                          random.Below(kHeatSixteenths) / (16 * cycle_rounds_));
  round.min_value = current_.value - heat;
  return round;
}

void Annealing::Conclude(Workspace& space, const Tree& tree, Effort& effort) {
  if (tree.found() != nullptr) {
    space.layout.Load(*tree.found(), effort);
    space.layout.Save(current_, effort);
    if (current_.value > best_.value) space.layout.Save(best_, effort);
  } else {
    space.layout.Load(current_, effort);
  }
  if (--rounds_left_ > 0) return;
  idle_cycles_ = best_.value - value_before_cycle_ > scale_ / kNotableFraction ? 0 : idle_cycles_ + 1;
  ++cycle_;
  StartCycle(space, effort);
}

}  // namespace berth::solver
