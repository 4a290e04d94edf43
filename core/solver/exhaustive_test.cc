#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>

#include "core/solver/audit.h"
#include "core/solver/testing.h"

namespace berth::solver {
namespace {

constexpr int kSeeds = 4000;

// Small problems with every feature, of which about half are feasible.
class SmallCase {
 public:
  SmallCase(int seed, bool judged) : random_(seed) {
    const int hosts = 2 + Below(4);
    problem.vertices = hosts + Below(2);
    for (int host = 0; host < hosts; ++host) {
      problem.hosts.push_back({{2 + Below(5), 2 + Below(5)}, Below(12) == 0 ? kNone : host});
    }
    const int workloads = 2 + Below(4);
    const int64_t scale = std::vector<int64_t>{0, 1, 1'000'000'000}[Below(3)];
    for (int i = 0; i < workloads; ++i) AddWorkload(scale);
    for (int i = 1 + Below(2); i > 0; --i) AddNetwork();
    for (int i = Below(7); i > 0; --i) {
      problem.flows.push_back({Below(workloads), Below(workloads), Below(5), Below(3) == 0 ? kUnlimited : Below(9),
                               Walk(Below(problem.links.size()))});
    }
    if (judged) AddRules();
  }

  Problem problem;
  Rules rules;

 private:
  int Below(size_t count) { return static_cast<int>(random_() % count); }

  void AddWorkload(int64_t scale) {
    Workload workload{.request = {Below(4), Below(4)}, .current = Below(2) ? Below(problem.hosts.size()) : kNone};
    for (int host = 0; host < std::ssize(problem.hosts); ++host) {
      const int64_t penalty = Below(15) == 0 ? int64_t{1} << 48 : 0;
      if (Below(4) > 0) workload.options.push_back({host, scale * (Below(9) - 3) + Below(2) - penalty});
    }
    problem.workloads.push_back(workload);
  }

  void AddNetwork() {
    const auto network = static_cast<int32_t>(problem.networks.size());
    const auto first = static_cast<int32_t>(problem.links.size());
    const int count = 2 + Below(4 * problem.vertices);
    for (int i = 0; i < count; ++i) {
      const int32_t base = !problem.links.empty() && Below(4) == 0 ? Below(problem.links.size()) : kNone;
      problem.links.push_back({Below(problem.vertices), Below(problem.vertices), network, Below(4),
                               Below(8) == 0 ? kUnlimited : Below(8), base});
    }
    problem.networks.push_back({.lists_paths = Below(3) == 0});
    for (int i = 0; i < count; ++i) problem.networks.back().paths.push_back(Walk(first + Below(count)));
  }

  // A simple path that begins with the given link.
  Route Walk(int32_t first) {
    Route route = {first};
    std::vector<int32_t> visited = {problem.links[first].source, problem.links[first].target};
    for (int i = visited[0] == visited[1] ? 0 : Below(12); i > 0; --i) {
      const int32_t index = Below(problem.links.size());
      const Link& link = problem.links[index];
      if (link.network != problem.links[first].network || link.source != visited.back()) continue;
      if (std::ranges::count(visited, link.target) > 0) continue;
      route.push_back(index);
      visited.push_back(link.target);
    }
    return route;
  }

  void AddRules() {
    const auto workloads = static_cast<int32_t>(problem.workloads.size());
    rules.domain_size = 1 + Below(2);
    rules.domains = static_cast<int32_t>(problem.hosts.size() - 1) / rules.domain_size + 1;
    for (int32_t workload = 0; workload < workloads; ++workload) {
      if (Below(3) == 0) rules.apart.push_back(workload);
      if (Below(3) == 0) rules.spread.push_back(workload);
      if (Below(6) == 0) rules.together.emplace_back(workload, Below(workloads));
    }
    rules.Mark(problem);
  }

  std::mt19937_64 random_;
};

void ExpectConsistent(const SmallCase& small, const Obstacle& obstacle) {
  using enum Obstacle::Kind;
  ASSERT_EQ(obstacle.hosts.size(), small.problem.workloads.size());
  Effort effort(0);
  switch (obstacle.kind) {
    case kRoom:
      EXPECT_EQ(obstacle.needed, small.problem.workloads.at(obstacle.workload).request.at(obstacle.resource));
      EXPECT_LT(obstacle.available, obstacle.needed);
      break;
    case kJudge:
      EXPECT_EQ(std::ranges::count(small.rules(obstacle.hosts, effort), obstacle.workload), 1);
      break;
    case kDelay:
      EXPECT_EQ(obstacle.needed, small.problem.flows.at(obstacle.flow).max_delay);
      EXPECT_GT(obstacle.available, obstacle.needed);
      break;
    case kBandwidth:
      EXPECT_EQ(obstacle.needed, small.problem.flows.at(obstacle.flow).bandwidth);
      EXPECT_LT(obstacle.available, obstacle.needed);
      EXPECT_LE(obstacle.available, small.problem.links.at(obstacle.link).free);
      break;
    case kNoOption:
    case kNoRoute:
      EXPECT_EQ(obstacle.hosts.at(obstacle.workload), kNone);
  }
}

class ExhaustiveTest : public testing::TestWithParam<bool> {};

TEST_P(ExhaustiveTest, AgreesWithTryingEverything) {
  int feasible = 0;
  std::map<Obstacle::Kind, int> obstacles;
  for (int seed = 0; seed < kSeeds && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const SmallCase small(seed, GetParam());
    const std::optional<int64_t> best = SearchExhaustively(small.problem, small.rules);
    const Solution solution = Solve(small.problem, small.rules);
    ASSERT_EQ(solution.feasible, best.has_value());
    EXPECT_TRUE(solution.exact);
    if (!best) {
      ExpectConsistent(small, solution.obstacle);
      ++obstacles[solution.obstacle.kind];
      continue;
    }
    ++feasible;
    EXPECT_EQ(solution.value, *best);
    EXPECT_EQ(Audit(small.problem, solution), "");
    Effort effort(0);
    EXPECT_TRUE(small.rules(solution.hosts, effort).empty());
  }
  EXPECT_GT(feasible, kSeeds / 4);
  EXPECT_EQ(obstacles.size(), GetParam() ? 6U : 5U);
}

TEST_P(ExhaustiveTest, ClaimsNoMoreThanASmallBudgetProves) {
  int inexact = 0;
  for (int seed = 0; seed < kSeeds && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const SmallCase small(seed, GetParam());
    Solver solver(small.problem, seed % 1500);
    const Solution solution = RunToEnd(solver, small.rules).solution;
    EXPECT_EQ(solution.feasible ? Audit(small.problem, solution) : "", "");
    if (solution.exact) {
      const auto claimed = solution.feasible ? std::optional(solution.value) : std::nullopt;
      EXPECT_EQ(claimed, SearchExhaustively(small.problem, small.rules));
    } else {
      ++inexact;
    }
  }
  EXPECT_GT(inexact, 0);
}

TEST_P(ExhaustiveTest, SolvingAgainChangesNothing) {
  for (int seed = 0; seed < kSeeds && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    SmallCase small(seed, GetParam());
    const Solution first = Solve(small.problem, small.rules);
    if (!first.feasible) continue;
    for (size_t i = 0; i < first.hosts.size(); ++i) {
      small.problem.workloads[i].current = first.hosts[i];
      std::ranges::reverse(small.problem.workloads[i].options);
    }
    for (size_t i = 0; i < first.routes.size(); ++i) small.problem.flows[i].current = first.routes[i];
    const Solution second = Solve(small.problem, small.rules);
    EXPECT_EQ(second.hosts, first.hosts);
    EXPECT_EQ(second.routes, first.routes);
  }
}

INSTANTIATE_TEST_SUITE_P(WithAndWithoutAJudge, ExhaustiveTest, testing::Bool());

}  // namespace
}  // namespace berth::solver
