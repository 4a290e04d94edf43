#include "core/solver/solver.h"

#include <gtest/gtest.h>

#include <tuple>

#include "core/solver/audit.h"
#include "core/solver/testing.h"

namespace berth::solver {
namespace {

using Hosts = std::vector<int32_t>;
using Routes = std::vector<Route>;
using enum Obstacle::Kind;

// Workloads 0 and 1 can only have hosts 0 and 1. Vertex 2 is a switch.
Problem PinnedPair(std::vector<Link> links, std::vector<Flow> flows) {
  return {.hosts = {{{4}, 0}, {{4}, 1}},
          .workloads = {{{1}, {{0, 0}}}, {{1}, {{1, 0}}}},
          .flows = std::move(flows),
          .vertices = 3,
          .links = std::move(links),
          .networks = {{}, {}}};
}

// Kind, flow or else workload, link or else resource, needed, available.
auto ProvenObstacle(const Problem& problem, const Rules& rules = {}) {
  const Solution solution = Solve(problem, rules);
  EXPECT_FALSE(solution.feasible);
  EXPECT_TRUE(solution.exact);
  const Obstacle& o = solution.obstacle;
  return std::tuple(o.kind, o.flow != kNone ? o.flow : o.workload, o.link != kNone ? o.link : o.resource, o.needed,
                    o.available);
}

TEST(SolverTest, SolvesTheEmptyProblem) {
  const Solution solution = Solve({});
  EXPECT_TRUE(solution.feasible);
  EXPECT_TRUE(solution.exact);
}

TEST(SolverTest, PrefersTheCurrentHostAndThenTheEarlierOptionAmongEquals) {
  const std::vector<Option> options = {{2, 7}, {0, 7}, {1, 7}};
  const Problem problem{.hosts = {{{4}}, {{4}}, {{4}}}, .workloads = {{{1}, options}, {{1}, options, 1}}};
  EXPECT_EQ(Solve(problem).hosts, (Hosts{2, 1}));
}

TEST(SolverTest, SwapsOnlyForAGain) {
  Problem problem{.hosts = {{{1}}, {{1}}}, .workloads = {{{1}, {{0, 5}, {1, 0}}, 1}, {{1}, {{0, 5}, {1, 0}}, 0}}};
  EXPECT_EQ(Solve(problem).hosts, (Hosts{1, 0}));
  ++problem.workloads[0].options[0].value;
  EXPECT_EQ(Solve(problem).hosts, (Hosts{0, 1}));
}

TEST(SolverTest, KeepsASlowerCurrentRouteUntilItStopsServing) {
  Problem problem = PinnedPair({{0, 1, 0, 1}, {0, 1, 0, 5}}, {{0, 1, 1, 5, {1}}});
  EXPECT_EQ(Solve(problem).routes, (Routes{{1}}));
  problem.links[1].delay = 6;
  EXPECT_EQ(Solve(problem).routes, (Routes{{0}}));
}

TEST(SolverTest, ANewFlowTakesACurrentRouteOnlyIfItMust) {
  Problem problem = PinnedPair({{0, 1, 0, 1, 10}, {0, 1, 0, 5, 10}}, {{0, 1, 10, 5}, {0, 1, 10, 5, {0}}});
  EXPECT_EQ(Solve(problem).routes, (Routes{{1}, {0}}));
  problem.flows[0].max_delay = 1;
  EXPECT_EQ(Solve(problem).routes, (Routes{{0}, {1}}));
}

TEST(SolverTest, TakesOnlyListedPaths) {
  Problem problem = PinnedPair({{0, 1, 0, 1}, {0, 2, 0, 2}, {2, 1, 0, 2}}, {{0, 1, 1, 9, {0}}});
  problem.networks[0] = {true, {{1, 2}}};
  EXPECT_EQ(Solve(problem).routes, (Routes{{1, 2}}));
}

TEST(SolverTest, SurvivesTheLargestNumbers) {
  constexpr int64_t kHuge = kUnlimited - 1;
  Problem problem = PinnedPair({{0, 2, 0, kHuge}, {2, 1, 0, kHuge}, {0, 1, 0, kHuge, kHuge}, {0, 1, 0, 1, kHuge}},
                               {{0, 1, kHuge}, {0, 1, kHuge, 1}});
  problem.hosts[0].free = {kUnlimited};
  problem.workloads[0] = {{kUnlimited}, {{0, -(int64_t{1} << 52)}}};
  const Solution solution = Solve(problem);
  EXPECT_EQ(solution.routes, (Routes{{2}, {3}}));
  EXPECT_EQ(Audit(problem, solution), "");
}

TEST(ObstacleTest, NoHostHoldsTheWorkloadAlone) {
  const Problem problem{.hosts = {{{9, 2}}, {{9, 3}}}, .workloads = {{{1, 1}, {{0}}}, {{1, 4}, {{0}, {1}}}}};
  EXPECT_EQ(ProvenObstacle(problem), std::tuple(kNoOption, 1, 1, 4, 3));
}

TEST(ObstacleTest, NoRoomBesideTheOthers) {
  const Problem problem{.hosts = {{{9, 5}}}, .workloads = {{{1, 4}, {{0}}, 0}, {{1, 3}, {{0}}}}};
  EXPECT_EQ(ProvenObstacle(problem), std::tuple(kRoom, 1, 1, 3, 1));
}

TEST(ObstacleTest, TheJudgeRefuses) {
  EXPECT_EQ(ProvenObstacle(PinnedPair({}, {}), {.together = {{1, 0}}}), std::tuple(kJudge, 1, kNone, 0, 0));
}

TEST(ObstacleTest, NoRouteWithinOneNetworkAndInTheFlowsDirection) {
  const Problem problem = PinnedPair({{0, 2, 0}, {2, 1, 1}, {1, 0, 0}}, {{1, 0}, {0, 1}});
  EXPECT_EQ(ProvenObstacle(problem), std::tuple(kNoRoute, 1, kNone, 0, 0));
}

TEST(ObstacleTest, TheDelayIsThatOfTheClosestHosts) {
  Problem problem = PinnedPair({{0, 1, 0, 30}, {2, 1, 0, 12}}, {{0, 1, 1, 10}});
  problem.hosts.push_back({{4}, 2});
  problem.workloads[0] = {{1}, {{0, 9}, {2, 0}}, 0};
  EXPECT_EQ(ProvenObstacle(problem), std::tuple(kDelay, 0, kNone, 10, 12));
}

TEST(ObstacleTest, TheBandwidthIsThatOfTheWidestRouteWithinTheDelay) {
  const Problem problem =
      PinnedPair({{0, 1, 0, 1, 20}, {0, 2, 0, 2, 90}, {2, 1, 0, 2, 40}, {0, 1, 0, 9, 500}}, {{0, 1, 50, 5}});
  EXPECT_EQ(ProvenObstacle(problem), std::tuple(kBandwidth, 0, 2, 50, 40));
}

TEST(ObstacleTest, FlowsShareTheBandwidthOfABase) {
  const Problem problem =
      PinnedPair({{0, 2, 1, 1, 100}, {0, 1, 0, 1, 80, 0}, {1, 0, 0, 1, 80, 0}}, {{0, 1, 60}, {1, 0, 60}});
  const auto [kind, flow, link, needed, available] = ProvenObstacle(problem);
  EXPECT_EQ(std::tuple(kind, link, needed, available), std::tuple(kBandwidth, 0, 60, 40));
}

}  // namespace
}  // namespace berth::solver
