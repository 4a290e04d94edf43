#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <random>

#include "core/solver/audit.h"
#include "core/solver/testing.h"

namespace berth::solver {
namespace {

constexpr int64_t kScore = 1'000'000'000;
constexpr int64_t kSlice = 100'000;

// Every workload needs one of a host's `slots`, and all prefer the lower hosts.
Problem Replicas(int workloads, int hosts, int64_t slots) {
  Problem problem{.vertices = hosts, .networks = {{}}};
  Workload workload{.request = {1}};
  for (int host = 0; host < hosts; ++host) {
    problem.hosts.push_back({{slots}, host});
    workload.options.push_back({host, -host});
  }
  problem.workloads.assign(workloads, workload);
  return problem;
}

void DrawValues(Problem& problem, std::mt19937_64& random) {
  for (Workload& workload : problem.workloads) {
    for (Option& option : workload.options) option.value = static_cast<int64_t>(random() % kScore);
  }
}

void Join(Problem& problem, int32_t a, int32_t b, int64_t delay, int64_t bandwidth) {
  problem.links.push_back({a, b, 0, delay, bandwidth});
  problem.links.push_back({b, a, 0, delay, bandwidth});
}

// A ring with chords, and flows between workloads that are listed close together.
Problem Networked(int workloads, int flows, int hosts, int64_t max_delay) {
  std::mt19937_64 random(1);
  const auto below = [&](int count) { return static_cast<int32_t>(random() % count); };
  Problem problem = Replicas(workloads, hosts, 3);
  DrawValues(problem, random);
  for (int host = 0; host < hosts; ++host) {
    Join(problem, host, (host + 1) % hosts, 1 + below(9), 100);
    Join(problem, host, below(hosts), 1 + below(9), 100);
  }
  for (int i = 0; i < flows; ++i) {
    const int32_t source = below(workloads);
    problem.flows.push_back({source, (source + 1 + below(4)) % workloads, 1 + below(20), max_delay + below(10)});
  }
  return problem;
}

std::vector<int32_t> FirstWorkloads(int count) {
  std::vector<int32_t> workloads(count);
  std::iota(workloads.begin(), workloads.end(), 0);
  return workloads;
}

Outcome SolveValidly(Problem problem, const Rules& rules = {}, int64_t budget = Solver::kDefaultBudget / 4) {
  rules.Mark(problem);
  Solver solver(problem, budget);
  Outcome outcome = RunToEnd(solver, rules, kSlice);
  EXPECT_TRUE(outcome.solution.feasible);
  EXPECT_EQ(Audit(problem, outcome.solution), "");
  Effort effort(0);
  EXPECT_TRUE(outcome.solution.feasible && rules(outcome.solution.hosts, effort).empty());
  EXPECT_LT(outcome.longest_slice, kSlice * 3 / 2);
  return outcome;
}

void ExpectSame(const Outcome& a, const Outcome& b) {
  EXPECT_EQ(a.solution.hosts, b.solution.hosts);
  EXPECT_EQ(a.solution.routes, b.solution.routes);
  EXPECT_EQ(a.solution.exact, b.solution.exact);
  EXPECT_EQ(a.spent, b.spent);
}

TEST(LargeTest, SlicingChangesNothing) {
  const Rules rules{.apart = {0, 1, 2}, .together = {{4, 9}}};
  Problem problem = Networked(30, 50, 40, 6);
  rules.Mark(problem);
  Solver whole(problem, 2'000'000);
  const Outcome expected = RunToEnd(whole, rules, kUnlimited);
  ASSERT_TRUE(expected.solution.feasible);
  for (const int64_t slice : {1, 7777, 100'000}) {
    Solver sliced(problem, 2'000'000);
    ExpectSame(RunToEnd(sliced, rules, slice), expected);
  }
}

TEST(LargeTest, ACopyCarriesOnByItself) {
  const Problem problem = Networked(30, 50, 40, 6);
  Solver untouched(problem, 1'000'000);
  const Outcome expected = RunToEnd(untouched);

  auto solver = std::make_unique<Solver>(problem, 1'000'000);
  Solver assigned({});
  Outcome outcome;
  for (bool ended = false; !ended;) {
    assigned = *solver;
    Effort aside(3000);
    solver->Advance(Rules(), aside);
    solver = std::make_unique<Solver>(assigned);
    Effort effort(1);
    ended = solver->Advance(Rules(), effort);
    outcome.spent += effort.spent();
  }
  outcome.solution = solver->solution();
  ExpectSame(outcome, expected);
}

TEST(LargeTest, SolvesTheLargestSizeInShortSlicesAndWithinItsBudget) {
  const Outcome outcome = SolveValidly(Networked(256, 1024, 5000, 25), {}, Solver::kDefaultBudget);
  EXPECT_FALSE(outcome.solution.exact);
  EXPECT_LT(outcome.spent, Solver::kDefaultBudget * 11 / 10);
}

TEST(LargeTest, DetoursInAFullMesh) {
  Problem problem = Networked(256, 1024, 140, 4);
  problem.links.clear();
  for (int32_t a = 0; a < 140; ++a) {
    for (int32_t b = 0; b < a; ++b) Join(problem, a, b, 1 + (a * b) % 7, 20);
  }
  const std::vector<Route> routes = SolveValidly(problem, {}, 10'000'000).solution.routes;
  EXPECT_TRUE(std::ranges::any_of(routes, [](const Route& route) { return route.size() > 1; }));
}

TEST(LargeTest, StopsAtOnceWhenAllHaveTheirBestValue) {
  Problem problem = Replicas(256, 300, 1);
  for (Workload& workload : problem.workloads) {
    for (Option& option : workload.options) option.value = 0;
  }
  const Outcome outcome = SolveValidly(problem);
  EXPECT_TRUE(outcome.solution.exact);
  EXPECT_LT(outcome.spent, 1'000'000);
}

TEST(LargeTest, StaysPutWhenEveryOrderIsAsGoodAndStopsEarly) {
  Problem problem = Replicas(60, 100, 1);
  std::vector<int32_t> current = FirstWorkloads(60);
  std::ranges::reverse(current);
  for (int i = 0; i < 60; ++i) problem.workloads[i].current = current[i];
  const Outcome outcome = SolveValidly(problem, {}, Solver::kDefaultBudget);
  EXPECT_EQ(outcome.solution.hosts, current);
  EXPECT_LT(outcome.spent, Solver::kDefaultBudget / 10);
}

TEST(LargeTest, LeavesPenalisedHostsAndStillHeedsOrdinaryValues) {
  Problem problem = Networked(60, 90, 100, 12);
  const Solution unpenalised = SolveValidly(problem).solution;
  for (int i = 0; i < 60; ++i) {
    Workload& workload = problem.workloads[i];
    workload.current = i / 3;
    if (workload.current != unpenalised.hosts[i]) workload.options[workload.current].value -= int64_t{1} << 48;
  }
  EXPECT_GT(SolveValidly(problem).solution.value, unpenalised.value * 97 / 100);
}

TEST(LargeTest, PacksHostsNearlyFull) {
  Problem problem = Replicas(60, 20, 100);
  std::mt19937_64 random(1);
  for (int i = 0; i < 20; ++i) {
    const int64_t a = problem.workloads[i].request[0] = 20 + static_cast<int64_t>(random() % 20);
    const int64_t b = problem.workloads[20 + i].request[0] = 20 + static_cast<int64_t>(random() % 20);
    problem.workloads[40 + i].request[0] = 97 - a - b;
  }
  SolveValidly(problem);
}

TEST(LargeTest, GathersWorkloadsWhoseUplinksCannotCarryTheirFlows) {
  Problem problem = Replicas(60, 200, 4);
  std::mt19937_64 random(1);
  DrawValues(problem, random);
  problem.vertices = 201;
  for (int32_t host = 0; host < 200; ++host) Join(problem, host, 200, 1, 10);
  for (int32_t i = 0; i < 60; ++i) {
    if (i % 5 != 0) problem.flows.push_back({i - i % 5, i, 10});
  }
  SolveValidly(problem);
}

TEST(LargeTest, KeepsReplicasApartOnTheBestHosts) {
  EXPECT_EQ(SolveValidly(Replicas(50, 500, 99), {.apart = FirstWorkloads(50)}).solution.value, -49 * 50 / 2);
}

TEST(LargeTest, KeepsReplicasApartWithNoHostToSpare) {
  Problem problem = Replicas(50, 50, 99);
  std::mt19937_64 random(1);
  DrawValues(problem, random);
  EXPECT_GT(SolveValidly(problem, {.apart = FirstWorkloads(50)}).solution.value, 47 * kScore);
}

TEST(LargeTest, FindsEveryZoneForReplicasThatMustBeApart) {
  SolveValidly(Replicas(10, 2000, 99), {.apart = FirstWorkloads(10), .domain_size = 200});
}

TEST(LargeTest, SpreadsOverZones) {
  SolveValidly(Replicas(90, 1500, 99), {.spread = FirstWorkloads(90), .domain_size = 500, .domains = 3});
}

TEST(LargeTest, BringsPairsTogether) {
  for (const int hosts : {30, 300}) {
    SCOPED_TRACE(hosts);
    Problem problem = Replicas(50, hosts, 2);
    std::mt19937_64 random(1);
    DrawValues(problem, random);
    Rules rules;
    for (int32_t i = 0; i < 25; ++i) rules.together.emplace_back(i, 25 + i * 7 % 25);
    EXPECT_GT(SolveValidly(problem, rules).solution.value, 40 * kScore);
  }
}

TEST(LargeTest, CountingProvesThatRoomIsShort) {
  Problem problem = Replicas(101, 100, 5);
  for (Workload& workload : problem.workloads) workload.request = {3};
  Solver solver(problem);
  const Outcome outcome = RunToEnd(solver);
  EXPECT_FALSE(outcome.solution.feasible);
  EXPECT_TRUE(outcome.solution.exact);
  EXPECT_EQ(outcome.solution.obstacle.kind, Obstacle::Kind::kRoom);
  EXPECT_EQ(outcome.solution.obstacle.available, 2);
  EXPECT_LT(outcome.spent, 1'000'000);
}

TEST(LargeTest, NamesTheOneFlowThatNoHostsCanServe) {
  Problem problem = Networked(60, 90, 100, 30);
  problem.workloads[7].request = problem.workloads[40].request = {2};
  problem.flows.push_back({7, 40, 1, 0});
  const Solution solution = Solve(problem);
  EXPECT_FALSE(solution.feasible);
  EXPECT_TRUE(solution.exact);
  EXPECT_EQ(solution.obstacle.kind, Obstacle::Kind::kDelay);
  EXPECT_EQ(solution.obstacle.flow, 90);
  EXPECT_EQ(solution.obstacle.available, 1);
}

TEST(LargeTest, BlamesTheJudgeForOneReplicaTooMany) {
  const Solution solution = Solve(Replicas(21, 20, 99), {.apart = FirstWorkloads(21)});
  EXPECT_FALSE(solution.feasible);
  EXPECT_EQ(solution.obstacle.kind, Obstacle::Kind::kJudge);
}

}  // namespace
}  // namespace berth::solver
