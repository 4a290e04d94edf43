#include "core/solver/repair.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/solver/neighbourhood.h"
#include "core/solver/scatter.h"

namespace berth::solver {
namespace {

constexpr int32_t kGreedyWidth = 24;
constexpr int32_t kLeastSize = 4;
constexpr int32_t kSizeRange = 24;
constexpr int32_t kMostWidth = 16;
constexpr int64_t kIdleRoundsPerWorkloadToRestart = 40;

std::vector<int32_t> LeftOut(const Assignment& assignment) {
  std::vector<int32_t> workloads;
  for (int32_t workload = 0; workload < std::ssize(assignment.hosts); ++workload) {
    if (assignment.hosts[workload] == kNone) workloads.push_back(workload);
  }
  return workloads;
}

// By their largest share of any resource's largest request.
void SortLargestFirst(const Instance& instance, std::vector<int32_t>& workloads) {
  std::vector<int64_t> shares(instance.workloads());
  for (size_t r = 0; r < instance.resources; ++r) {
    int64_t least = kUnlimited;
    int64_t most = 0;
    for (const int32_t workload : workloads) {
      least = std::min(least, instance.request(workload, r));
      most = std::max(most, instance.request(workload, r));
    }
    if (least >= most) continue;
    for (const int32_t workload : workloads) {
      const auto share = static_cast<int64_t>(__int128{instance.request(workload, r)} * 1024 / most);
      shares[workload] = std::max(shares[workload], share);
    }
  }
  std::ranges::stable_sort(workloads, std::greater(), [&](int32_t workload) { return shares[workload]; });
}

}  // namespace

void Repair::Start(const Workspace& space, Effort& effort) {
  space.layout.Save(current_, effort);
  space.layout.Save(nearest_, effort);
  weights_.assign(current_.hosts.size(), 1);
}

bool Repair::RunRound(Workspace& space, Tree& tree, Judge judge, Effort& effort) {
  if (stage_ == Stage::kPlan) Plan(space, tree, effort);
  while (stage_ == Stage::kProbe && !effort.Exhausted()) Probe(space, tree, judge, effort);
  if (stage_ != Stage::kSearch || !tree.Run(space, judge, effort)) return false;
  Conclude(space, tree, effort);
  return true;
}

void Repair::Plan(Workspace& space, Tree& tree, Effort& effort) {
  const int64_t period = kIdleRoundsPerWorkloadToRestart * space.instance->workloads();
  const bool constructs = rounds_ == 0 ? current_.unplaced > 0 : (idle_rounds_ + 1) % period == 0;
  if (constructs || current_.unplaced > 0) {
    tree.Start(constructs ? Construct(space, effort) : MakeRoom(space, effort), space, effort);
    stage_ = Stage::kSearch;
  } else {
    ChooseCulprit(space, effort);
    stage_ = Stage::kProbe;
  }
}

Round Repair::Construct(Workspace& space, Effort& effort) {
  const Instance& instance = *space.instance;
  Round round{.workloads = LeftOut(current_), .width = kGreedyWidth};
  if (rounds_ > 0) {
    round.workloads.resize(instance.workloads());
    std::iota(round.workloads.begin(), round.workloads.end(), 0);
  }
  SortLargestFirst(instance, round.workloads);
  effort.Spend(round.workloads.size() * (6 + 2 * instance.resources));
  AllowLeavingOut(round);
  if (rounds_ > 0) {
    // Starting afresh, the workload that has been left out longest chooses the region.
    std::iter_swap(round.workloads.begin(),
                   std::ranges::max_element(round.workloads, {}, [&](int32_t workload) { return weights_[workload]; }));
    round.first_host = space.random.Among(instance.options[round.workloads.front()]).host;
    round.max_faults = 0;
    std::ranges::fill(weights_, 1);
  }
  round.max_left_out = kUnlimited;
  round.max_tries = kGreedyWidth * std::ssize(round.workloads) + 1;
  round.settles = true;
  return round;
}

Round Repair::MakeRoom(Workspace& space, Effort& effort) {
  Random& random = space.random;
  const int32_t seed = random.Among(LeftOut(current_));
  ++weights_[seed];
  int32_t host = random.Among(space.instance->options[seed]).host;
  const std::vector<int32_t>& flows = space.instance->flows_of[seed];
  if (!flows.empty() && random.OneIn(2)) {
    const int32_t beside = current_.hosts[space.instance->Partner(random.Among(flows), seed)];
    if (beside != kNone) host = beside;
  }
  Round round{.workloads = DrawNeighbourhood(space, seed, host, kLeastSize + random.Skewed(kSizeRange), effort),
              .first_host = host,
              .width = random.Between(2, kMostWidth),
              .router_patience = random.OneIn(4) ? space.RouterPatience() : 0};
  round.max_tries = 16 + 3 * std::ssize(round.workloads);
  AllowLeavingOut(round);
  effort.Spend(10 + weights_.size() / 4);
  return round;
}

void Repair::AllowLeavingOut(Round& round) const {
  round.weights = weights_;
  for (const int32_t workload : round.workloads) {
    if (current_.hosts[workload] == kNone) round.max_left_out += weights_[workload];
  }
  round.max_faults = current_.faults.size();
  round.defers_faults = true;
}

void Repair::ChooseCulprit(Workspace& space, Effort& effort) {
  const Instance& instance = *space.instance;
  // The cure for one workload's fault may be to move another.
  const bool bystander = idle_rounds_ > 0 && space.random.OneIn(4);
  culprit_ = space.random.Among(bystander ? instance.judged : current_.faults);
  const bool needs_room = idle_rounds_ == 0 || space.random.OneIn(2);
  std::vector<int32_t> ranks;
  for (int32_t rank = 0; rank < std::ssize(instance.options[culprit_]); ++rank) {
    const int32_t host = instance.options[culprit_][rank].host;
    if (host != current_.hosts[culprit_] && (!needs_room || space.layout.Fits(culprit_, host))) ranks.push_back(rank);
  }
  effort.Spend(instance.options[culprit_].size() / 2);
  const size_t count = space.random.OneIn(4) ? 3 * instance.judged.size() + kGreedyWidth : kGreedyWidth;
  probes_ = Scatter(space, culprit_, ranks, {}, count, effort);
  std::ranges::reverse(probes_);
}

// Asks where the culprit would be better off, whether or not it can get there as things stand.
void Repair::Probe(Workspace& space, Tree& tree, Judge judge, Effort& effort) {
  int32_t cure = kNone;
  if (!probes_.empty()) {
    std::vector<int32_t> hosts = current_.hosts;
    cure = hosts[culprit_] = space.instance->options[culprit_][probes_.back()].host;
    probes_.pop_back();
    if (Ask(judge, hosts, effort).size() >= current_.faults.size()) return;
  }
  tree.Start(MoveCulprit(space, cure, effort), space, effort);
  stage_ = Stage::kSearch;
}

Round Repair::MoveCulprit(Workspace& space, int32_t cure, Effort& effort) const {
  Random& random = space.random;
  Round round{.first_host = cure, .max_faults = current_.faults.size(), .width = 4};
  if (cure == kNone) {
    // No single move helps, so wander, now and then uphill.
    round.first_host = random.Among(space.instance->options[culprit_]).host;
    round.barred_host = current_.hosts[culprit_];
    if (random.OneIn(4)) round.max_faults += 1 + random.Skewed(space.instance->judged.size());
  }
  const bool fits = space.layout.Fits(culprit_, round.first_host);
  if (cure != kNone && fits && idle_rounds_ == 0) {
    round.workloads = {culprit_};
    round.max_tries = 1;
    return round;
  }
  round.workloads = DrawNeighbourhood(space, culprit_, fits ? kNone : round.first_host, 1 + random.Skewed(8), effort);
  round.max_tries = 16 + 6 * std::ssize(round.workloads);
  round.router_patience = space.RouterPatience();
  return round;
}

void Repair::Conclude(Workspace& space, const Tree& tree, Effort& effort) {
  if (tree.found() != nullptr) current_ = *tree.found();
  space.layout.Load(current_, effort);
  ++idle_rounds_;
  const auto distance = [](const Assignment& each) { return std::pair(each.unplaced, each.faults.size()); };
  if (distance(current_) < distance(nearest_)) {
    space.layout.Save(nearest_, effort);
    idle_rounds_ = 0;
  }
  ++rounds_;
  stage_ = Stage::kPlan;
}

}  // namespace berth::solver
