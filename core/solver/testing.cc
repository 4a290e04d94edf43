#include "core/solver/testing.h"

#include <algorithm>
#include <set>

namespace berth::solver {
namespace {

class Exhaustive {
 public:
  Exhaustive(const Problem& problem, const Rules& rules) : left_(problem), rules_(rules) {}

  std::optional<int64_t> Best() {
    Assign(0);
    return best_;
  }

 private:
  void Assign(int64_t value) {
    if (hosts_.size() == left_.workloads.size()) {
      Effort effort(0);
      if ((!best_ || value > *best_) && rules_(hosts_, effort).empty() && RouteFrom(0)) best_ = value;
      return;
    }
    const Workload& workload = left_.workloads[hosts_.size()];
    for (const Option& option : workload.options) {
      std::vector<int64_t>& free = left_.hosts[option.host].free;
      for (size_t r = 0; r < free.size(); ++r) free[r] -= workload.request[r];
      hosts_.push_back(option.host);
      if (std::ranges::all_of(free, [](int64_t each) { return each >= 0; })) Assign(value + option.value);
      hosts_.pop_back();
      for (size_t r = 0; r < free.size(); ++r) free[r] += workload.request[r];
    }
  }

  bool RouteFrom(size_t index) {
    if (index == left_.flows.size()) return true;
    const Flow& flow = left_.flows[index];
    if (hosts_[flow.source] == hosts_[flow.target]) return RouteFrom(index + 1);
    const int32_t from = left_.hosts[hosts_[flow.source]].vertex;
    std::vector<Route> routes;
    Extend({}, {from}, left_.hosts[hosts_[flow.target]].vertex, routes);
    return std::ranges::any_of(routes, [&](const Route& route) {
      const Network& network = left_.networks[left_.links[route.front()].network];
      if (network.lists_paths && std::ranges::count(network.paths, route) == 0) return false;
      int64_t delay = 0;
      for (const int32_t link : route) delay += left_.links[link].delay;
      if (delay > flow.max_delay) return false;
      const bool routed = Charge(route, flow.bandwidth) && RouteFrom(index + 1);
      Charge(route, -flow.bandwidth);
      return routed;
    });
  }

  void Extend(const Route& route, const std::vector<int32_t>& visited, int32_t goal, std::vector<Route>& routes) const {
    for (int32_t index = 0; index < std::ssize(left_.links); ++index) {
      const Link& link = left_.links[index];
      if (link.source != visited.back() || std::ranges::count(visited, link.target) > 0) continue;
      if (!route.empty() && left_.links[route.front()].network != link.network) continue;
      Route longer = route;
      longer.push_back(index);
      std::vector<int32_t> further = visited;
      further.push_back(link.target);
      link.target == goal ? routes.push_back(longer) : Extend(longer, further, goal, routes);
    }
  }

  bool Charge(const Route& route, int64_t bandwidth) {
    bool fits = true;
    for (int32_t link : route) {
      for (; link != kNone; link = left_.links[link].base) fits &= (left_.links[link].free -= bandwidth) >= 0;
    }
    return fits;
  }

  Problem left_;
  const Rules& rules_;
  std::vector<int32_t> hosts_;
  std::optional<int64_t> best_;
};

std::vector<int32_t> Named(const Rules& rules) {
  std::vector<int32_t> named = rules.apart;
  named.insert(named.end(), rules.spread.begin(), rules.spread.end());
  for (const auto& [first, second] : rules.together) named.insert(named.end(), {first, second});
  return named;
}

}  // namespace

std::vector<int32_t> Rules::operator()(absl::Span<const int32_t> hosts, Effort& effort) const {
  const std::vector<int32_t> named = Named(*this);
  effort.Spend(20 * named.size());
  std::set<int32_t> faults;
  std::set<int32_t> taken;
  for (const int32_t workload : apart) {
    if (hosts[workload] != kNone && !taken.insert(hosts[workload] / domain_size).second) faults.insert(workload);
  }
  if (std::ranges::none_of(named, [&](int32_t workload) { return hosts[workload] == kNone; })) {
    for (const auto& [first, second] : together) {
      if (hosts[first] != hosts[second]) faults.insert(first);
    }
    std::vector<int32_t> counts(domains);
    for (const int32_t workload : spread) ++counts[hosts[workload] / domain_size];
    for (const int32_t workload : spread) {
      int32_t& count = counts[hosts[workload] / domain_size];
      if (count <= std::ranges::min(counts) + 1) continue;
      faults.insert(workload);
      --count;
    }
  }
  return {faults.begin(), faults.end()};
}

void Rules::Mark(Problem& problem) const {
  for (const int32_t workload : Named(*this)) problem.workloads[workload].judged = true;
}

Outcome RunToEnd(Solver& solver, const Rules& rules, int64_t slice) {
  Outcome outcome;
  for (bool ended = false; !ended;) {
    Effort effort(slice);
    ended = solver.Advance(rules, effort);
    outcome.spent += effort.spent();
    outcome.longest_slice = std::max(outcome.longest_slice, effort.spent());
  }
  outcome.solution = solver.solution();
  return outcome;
}

Solution Solve(Problem problem, const Rules& rules) {
  rules.Mark(problem);
  Solver solver(std::move(problem));
  return RunToEnd(solver, rules).solution;
}

std::optional<int64_t> SearchExhaustively(const Problem& problem, const Rules& rules) {
  return Exhaustive(problem, rules).Best();
}

}  // namespace berth::solver
