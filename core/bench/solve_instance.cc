#include "core/bench/solve_instance.h"

#include <algorithm>
#include <random>
#include <utility>
#include <vector>

namespace berth {
namespace {

using solver::kNone;

constexpr int32_t kApplicationSize = 10;
constexpr int32_t kMostOptions = 100;

class Generator {
 public:
  Generator(InstanceSize size, uint64_t seed)
      : size_(size),
        site_size_(size.nodes > 50 ? 10 : 5),
        sites_((size.nodes + site_size_ - 1) / site_size_),
        random_(seed) {}

  solver::Problem Generate() {
    AddNodesAndLinks();
    AddWorkloads();
    AddChannels();
    return problem_;
  }

 private:
  int32_t Between(int32_t least, int32_t most) { return least + static_cast<int32_t>(random_() % (most - least + 1)); }
  [[nodiscard]] int32_t SwitchOf(int32_t site) const { return size_.nodes + site % sites_; }

  void Join(int32_t a, int32_t b, int64_t delay, int64_t bandwidth) {
    if (a == b) return;
    problem_.links.push_back({.source = a, .target = b, .delay = delay, .free = bandwidth});
    problem_.links.push_back({.source = b, .target = a, .delay = delay, .free = bandwidth});
  }

  void AddNodesAndLinks() {
    problem_.vertices = size_.nodes + sites_;
    problem_.networks.emplace_back();
    for (int32_t node = 0; node < size_.nodes; ++node) {
      problem_.hosts.push_back({{Between(4, 12), Between(4, 12)}, node});
      costs_.push_back(Between(0, 500));
      const int32_t delay = Between(1, 5);
      Join(node, SwitchOf(node / site_size_), delay, Between(60, 200));
    }
    for (int32_t site = 0; site < sites_; ++site) {
      for (const int32_t far : {site + 1, site + Between(1, sites_)}) {
        const int32_t delay = Between(5, 20);
        Join(SwitchOf(site), SwitchOf(far), delay, Between(60, 200));
      }
    }
  }

  void AddWorkloads() {
    std::vector<solver::Host> left = problem_.hosts;
    for (int32_t index = 0; index < size_.workloads; ++index) {
      solver::Workload workload{.request = {Between(1, 6), Between(1, 6)}};
      const int32_t home = HideAt(index, workload, left);
      for (size_t r = 0; r < workload.request.size(); ++r) {
        const int64_t lacking = std::max<int64_t>(0, workload.request[r] - left[home].free[r]);
        problem_.hosts[home].free[r] += lacking;
        left[home].free[r] += lacking - workload.request[r];
      }
      const int32_t eligible = std::min(size_.nodes * 4 / 5, kMostOptions);
      for (int32_t node = 0; node < size_.nodes; ++node) {
        if (node != home && Between(1, size_.nodes) > eligible) continue;
        workload.options.push_back({node, (Between(0, 1000) - costs_[node]) * (kScoreUnit / 1000)});
      }
      homes_.push_back(home);
      problem_.workloads.push_back(workload);
    }
  }

  // A node at one of the two sites of the workload's application, with room if a few draws find one.
  int32_t HideAt(int32_t index, const solver::Workload& workload, const std::vector<solver::Host>& left) {
    const int32_t first = index / kApplicationSize * 2 * site_size_;
    int32_t node = kNone;
    for (int draw = 0; draw < 20; ++draw) {
      node = (first + Between(0, 2 * site_size_ - 1)) % size_.nodes;
      if (workload.request[0] <= left[node].free[0] && workload.request[1] <= left[node].free[1]) break;
    }
    return node;
  }

  // A tree within each application first; then more, of which one in ten leads to the next application.
  void AddChannels() {
    std::vector<int64_t> traffic(problem_.links.size());
    for (int32_t turn = 0; std::ssize(problem_.flows) < size_.channels; ++turn) {
      const bool in_tree = turn < size_.workloads;
      const int32_t source = in_tree ? turn : Between(0, size_.workloads - 1);
      int32_t first = source - source % kApplicationSize;
      if (!in_tree && Between(1, 10) == 1) first += kApplicationSize;
      const int32_t last = in_tree ? std::max(first, source - 1) : first + kApplicationSize - 1;
      const int32_t target = Between(first, last) % size_.workloads;
      if (source == target) continue;
      solver::Flow flow{.source = source, .target = target, .bandwidth = Between(10, 60)};
      int64_t delay = 0;
      for (const int32_t index : FastestRoute(homes_[source], homes_[target])) {
        solver::Link& link = problem_.links[index];
        delay += link.delay;
        link.free = std::max(link.free, traffic[index] += flow.bandwidth);
      }
      flow.max_delay = std::max<int64_t>(delay, Between(8, 45));
      problem_.flows.push_back(flow);
    }
  }

  [[nodiscard]] solver::Route FastestRoute(int32_t from, int32_t to) const {
    std::vector<int64_t> delays(problem_.vertices, solver::kUnlimited / 2);
    std::vector<int32_t> via(problem_.vertices, kNone);
    delays[from] = 0;
    for (bool changed = true; std::exchange(changed, false);) {
      for (int32_t index = 0; index < std::ssize(problem_.links); ++index) {
        const solver::Link& link = problem_.links[index];
        if (delays[link.source] + link.delay >= delays[link.target]) continue;
        delays[link.target] = delays[link.source] + link.delay;
        via[link.target] = index;
        changed = true;
      }
    }
    solver::Route route;
    for (; to != from; to = problem_.links[via[to]].source) route.insert(route.begin(), via[to]);
    return route;
  }

  InstanceSize size_;
  int32_t site_size_;
  int32_t sites_;
  std::mt19937_64 random_;
  solver::Problem problem_;
  std::vector<int64_t> costs_;  // By node, in thousandths of a score.
  std::vector<int32_t> homes_;  // The hidden assignment.
};

}  // namespace

solver::Problem GenerateInstance(InstanceSize size, uint64_t seed) { return Generator(size, seed).Generate(); }

}  // namespace berth
