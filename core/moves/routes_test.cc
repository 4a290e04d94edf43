#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/moves/test_ensembles.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr Moving kStops = Moving::kStopFirst;

struct RouteTest : ShimTest {
  // n1 reaches n2 directly, and through a switch.
  void SetLinks(Nanos direct_delay, int64_t direct_bandwidth = 100) {
    Send({.moves = {.networks = {{"net",
                                  {{"direct", "n1", "n2", direct_bandwidth, direct_delay},
                                   {"up", "n1", "switch", 100, 3},
                                   {"down", "switch", "n2", 100, 4}}}}}});
  }

  static EnsembleSpec Pair(const std::string& id, int64_t bandwidth, Nanos max_delay) {
    EnsembleSpec pair{id, "app", "default", {Preferring("n1", id + "1"), Preferring("n2", id + "2")}};
    pair.flows = {{"link", 0, 1, bandwidth, max_delay}};
    return pair;
  }

  static EnsembleSpec Apart(EnsembleSpec pair) {
    for (WorkloadSpec& workload : pair.workloads) workload = OnlyOn(workload.scores.front().first, workload.name);
    return pair;
  }
};

TEST_F(RouteTest, ASlowerLinkChangesTheRouteIfThatWillDoAndOtherwiseMovesAWorkload) {
  SetNodes({4, 4});
  SetLinks(2);
  Set(Pair("a", 10, 7));
  Set(Pair("b", 10, 6));
  Run();
  SetLinks(8);
  Run();
  EXPECT_THAT(plans["a"].flows, ElementsAre(FlowPlan{"link", {"net", {"up", "down"}}, 7, true}));
  EXPECT_THAT(plans["b"].flows, ElementsAre(FlowPlan{"link", {}, 0, true}));
  EXPECT_THAT(TakeMoves(), ElementsAre(testing::StartsWith("b")));
}

TEST_F(RouteTest, BandwidthIsSharedAcrossEnsemblesAndRestarts) {
  SetNodes({4, 4});
  SetLinks(2);
  Set(Apart(Pair("z", 70, 2)));
  Run();
  Set(Apart(Pair("b", 40, 2)));
  Reconnect(true);
  Run();
  EXPECT_EQ(plans["b"].message,
            "Channel link from b1 to b2 needs 40 bit/s, and at most 30 bit/s is left on link direct.");
  Set(Apart(Pair("z", 70, 1)));
  Run();
  EXPECT_EQ(plans["z"].message, "Channel link from z1 to z2 allows a delay of 1ns, and the fastest route takes 2ns.");
  EXPECT_EQ(Layout(), "z1@n1 z2@n2");
  Send({.moves = {.removed_ensembles = {"z"}}});
  Run();
  Run();
  EXPECT_EQ(Layout(), "b1@n1 b2@n2");
}

TEST_F(RouteTest, HalfAPlanIsNotBegunForGain) {
  SetNodes({4, 4});
  SetLinks(9);
  ForbidStops();
  for (const char* node : {"n1", "n2"})
    Apply({Preferring(node), Preferring(node, "b", 1, kStops)}, {{"f", 0, 1, 10, 5}});
  RunForLong();
  EXPECT_THAT(TakeMoves(), IsEmpty());
  EXPECT_THAT(plans["e"].message, HasSubstr("budget pdb"));
}

TEST_F(RouteTest, OneThatWentAheadComesBackIfItsPartnerCannotFollow) {
  SetNodes({4, 4});
  SetLinks(9);
  Apply({Preferring("n1"), Preferring("n1", "b")}, {{"f", 0, 1, 10, 5}});
  Set({"e", "app", "default", {Preferring("n2"), Preferring("n2", "b")}, {{"f", 0, 1, 10, 5}}});
  Undo(moves.rbegin()->first);
  Run();
  EXPECT_EQ(Layout(), "a@n1 b@n1");
  RunForLong();
  EXPECT_EQ(Layout(), "a@n2 b@n2");
}

TEST_F(RouteTest, NoStepOversellsALinkBesideARouteThatIsYetToGo) {
  SetNodes({8, 8});
  SetLinks(2);
  ForbidStops();
  Set({"y", "app", "default", {OnlyOn("n1", "y1"), Preferring("n2", "y2")}, {{"f", 0, 1, 30, 2}}});
  const std::vector<FlowSpec> flows = {{"ab", 0, 1, 60, 2}, {"ad", 0, 2, 60, 2}};
  Apply({OnlyOn("n1", "a"), Preferring("n2", "b", 1, kStops), Preferring("n1", "d")}, flows);
  WorkloadSpec d = OnlyOn("n2", "d");
  d.revision = "2";
  Apply({OnlyOn("n1", "a"), Preferring("n1", "b", 1, kStops), d}, flows);
  RunForLong();
  EXPECT_THAT(TakeMoves(), IsEmpty());
  EXPECT_TRUE(plans["y"].flows.front().served);
  Send({.removed_budgets = {"pdb"}});
  RunForLong();
  EXPECT_THAT(TakeMoves(), ElementsAre("b n2>n1", "d n1>n2"));
}

TEST_F(RouteTest, OnlyAsManyLeaveAShrunkenLinkAsMust) {
  SetNodes({8, 8});
  SetLinks(2);
  for (const std::string id : {"x", "y"})
    Set({id, "app", "default", {OnlyOn("n1", id + "1"), Preferring("n2", id + "2", 1, kStops)}, {{"f", 0, 1, 40, 2}}});
  Run();
  SetLinks(2, 50);
  RunForLong();
  EXPECT_EQ(TakeMoves().size(), 1);
}

TEST_F(RouteTest, AStoredRouteComesBackWithWhatItWasGranted) {
  SetNodes({4, 4});
  SetLinks(2);
  EnsembleSpec greedy = Apart(Pair("a", 500, 2));
  greedy.flows.front().route = {"net", {"direct"}};
  greedy.flows.front().route_bandwidth = 10;
  Set(greedy);
  Set(Apart(Pair("b", 90, 2)));
  Run();
  EXPECT_EQ(Layout(), "b1@n1 b2@n2");
}

TEST_F(RouteTest, ScoresThatFlapBesideAForcedChangeAreHeldToo) {
  SetNodes({4, 4, 4});
  SetLinks(2);
  for (int i = 0; i < 20; ++i)
    Apply({OnlyOn("n1", "a"), OnlyOn("n2", "b"), Preferring(i % 2 == 0 ? "n1" : "n3", "c")}, {{"f", 0, 1, 10 + i, 0}});
  EXPECT_THAT(TakeMoves(), ElementsAre("c n1>n3"));
}

}  // namespace
}  // namespace berth
