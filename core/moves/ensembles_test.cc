#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/moves/test_ensembles.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using PlanState = EnsemblePlan::State;

using EnsembleTest = ShimTest;

TEST_F(EnsembleTest, StartsWholeOrSaysWhichWorkloadLacksWhat) {
  SetNodes({4, 4});
  Apply({TestWorkload("a", 3), TestWorkload("b", 5)});
  EXPECT_EQ(plans["e"].message,
            "Workload b fits nowhere. 0 of 2 nodes fit: 2 lack cpu (needs 5, most free is 4 on n1). "
            "It would not fit even on an empty cluster.");
  Apply({TestWorkload("a", 3), TestWorkload("b", 3), TestWorkload("c", 2)});
  EXPECT_THAT(plans["e"].message, HasSubstr("does not fit beside the others"));
  EXPECT_TRUE(plans["e"].exact);
  EXPECT_EQ(cluster.UsedOn("n1") + cluster.UsedOn("n2"), 0);
  SetNodes({4, 4, 2});
  Run();
  EXPECT_THAT(Layout(), HasSubstr("c@n3"));
  EXPECT_EQ(plans["e"].state, PlanState::kApplied);
}

TEST_F(EnsembleTest, ReservedRoomIsKeptFromTheBacklog) {
  SetNodes({2});
  Set({.id = "e", .application = "app", .workloads = {TestWorkload("a", 2)}});
  Send({.tasks = {TestAsk("other", 1)}});
  Run();
  EXPECT_EQ(Layout(), "a@n1");
}

TEST_F(EnsembleTest, MovesOnlyForMoreThanThePenalty) {
  SetNodes({4, 4});
  Apply({TestWorkload("a", 1, {{"n1", 0.9}, {"n2", 0.1}})});
  Apply({TestWorkload("a", 1, {{"n1", 0.5}, {"n2", 0.7}})});
  EXPECT_THAT(TakeMoves(), IsEmpty());
  cluster.TakeRecords("");
  Apply({TestWorkload("a", 1, {{"n1", 0.1}, {"n2", 0.9}})});
  EXPECT_THAT(TakeMoves(), ElementsAre("a n1>n2"));
  EXPECT_EQ(answers.begin()->second.message, "It scores 0.9 on n2 and 0.1 on n1.");
  EXPECT_THAT(cluster.TakeRecords("MIGRATION"), ElementsAre("MIGRATION_STARTED n2", "MIGRATION_DONE n2"));
  EXPECT_EQ(Layout(), "a@n2");
  EXPECT_EQ(plans["e"].score, 900'000);
}

TEST_F(EnsembleTest, FlappingScoresMoveItOnceAndALastingChangeMovesItAgain) {
  SetNodes({4, 4});
  for (int i = 0; i < 21; ++i) {
    Apply({Preferring(i % 2 == 0 ? "n1" : "n2")});
    Pass(3 * kSecond);
  }
  EXPECT_THAT(TakeMoves(), ElementsAre("a n1>n2"));
  EXPECT_THAT(plans["e"].message, HasSubstr("has moved lately"));
  Pass(10 * kSecond);
  EXPECT_THAT(TakeMoves(), ElementsAre("a n2>n1"));
}

TEST_F(EnsembleTest, LeavesACordonedOrLostNodeAtOnceUnlessItIsPinnedOrHasNowhereToGo) {
  SetNodes({4, 2, 1});
  Apply({Preferring("n1"), Preferring("n1", "big", 3, Moving::kStopFirst), Preferring("n2", "pin", 1, Moving::kNever)});
  Cordon("n2");
  Cordon("n1");
  Run();
  EXPECT_EQ(Layout(), "a@n3 big@n1 pin@n2");
  Cordon("n2", false);
  Send({.removed_nodes = {"n3"}});
  Run();
  EXPECT_THAT(TakeMoves(), ElementsAre("a n1>n3", "a n3>n2"));
}

TEST_F(EnsembleTest, AChainMovesInTheOrderInWhichRoomFreesAndKeepsThatRoom) {
  SetNodes({1, 1, 1});
  Apply({Preferring("n1"), Preferring("n2", "b")});
  Set({.id = "e", .application = "app", .workloads = {Preferring("n2"), Preferring("n3", "b")}});
  Send({.tasks = {TestAsk("other", 1)}});
  Run();
  EXPECT_THAT(TakeMoves(), ElementsAre("b n2>n3", "a n1>n2"));
  EXPECT_EQ(Layout(), "a@n2 b@n3 other@n1");
}

TEST_F(EnsembleTest, AnOverlappingSwapWaitsForSpareRoomAndGoesThroughIt) {
  SetNodes({1, 1});
  Apply({Preferring("n1"), Preferring("n2", "b")});
  Apply({Preferring("n2"), Preferring("n1", "b")});
  EXPECT_EQ(plans["e"].message,
            "Workload a waits to move to n2. Node n2 lacks cpu (needs 1, none is free). "
            "No node has spare room for a move out of the way.");
  SetNodes({1, 1, 1});
  Run();
  EXPECT_THAT(TakeMoves(), ElementsAre("a n1>n3", "b n2>n1", "a n3>n2"));
}

TEST_F(EnsembleTest, WorkloadsThatStopFirstSwapWithoutSpareRoom) {
  SetNodes({1, 1});
  Apply({Preferring("n1", "a", 1, Moving::kStopFirst), Preferring("n2", "b", 1, Moving::kStopFirst)});
  Send({.tasks = {TestAsk("other", 1)}});
  Apply({Preferring("n2", "a", 1, Moving::kStopFirst), Preferring("n1", "b", 1, Moving::kStopFirst)});
  EXPECT_EQ(Layout(), "a@n2 b@n1");
}

TEST_F(EnsembleTest, AnEditDuringAMoveLeadsToTheNewestPlan) {
  SetNodes({1, 1, 1});
  Apply({Preferring("n1")});
  Set({.id = "e", .application = "app", .workloads = {Preferring("n2")}});
  Apply({Preferring("n3")});
  Pass(10 * kSecond);
  Run();
  EXPECT_THAT(TakeMoves(), ElementsAre("a n1>n2", "a n2>n3"));
}

TEST_F(EnsembleTest, ANewRevisionReplacesItWhereThereIsRoom) {
  SetNodes({3, 2});
  std::vector workloads = {Preferring("n1", "a", 2), Preferring("n1", "b", 1, Moving::kNever)};
  Apply(workloads);
  for (WorkloadSpec& workload : workloads) workload.revision = "2";
  Apply(workloads);
  EXPECT_THAT(TakeMoves(), testing::IsSupersetOf({"a n1>n2", "b n1>n1"}));
  EXPECT_EQ(plans["e"].state, PlanState::kApplied);
}

TEST_F(EnsembleTest, RulesAboutEachOtherHoldAndAMoveIgnoresItsOwnSource) {
  for (const auto& [name, host] : {std::pair("n1", "x"), {"n2", "x"}, {"n3", "y"}})
    Send({.nodes = {{name, {{"cpu", 4000}}, {{"host", host}}}}});
  const auto workloads = [](const std::string& node) {
    return std::vector{WithRelations(TestWorkload("a", 1, {{node, 2}}), {.anti_affinity = {Beside("a"), Beside("b")}}),
                       WithRelations(Preferring("n1", "c"), {.affinity = {Beside("b")}}), Preferring("n1", "b")};
  };
  Apply(workloads("n1"));
  EXPECT_EQ(Layout(), "a@n1 b@n3 c@n3");
  Apply(workloads("n2"));
  EXPECT_THAT(TakeMoves(), ElementsAre("a n1>n2"));
}

TEST_F(EnsembleTest, LostRoomCancelsTheMoveAndAnUndoneOneIsRetriedLater) {
  SetNodes({1, 1});
  Apply({Preferring("n1")});
  Set({.id = "e", .application = "app", .workloads = {Preferring("n2")}});
  Send({.tasks = {TestAllocation("foreign", 1, "n2")}});
  Pass(kSecond);
  EXPECT_EQ(moves.begin()->second.about.state, Migration::State::kCancelled);
  Run();
  Send({.releases = {"foreign"}});
  Pass(kSecond);
  Pass(10 * kSecond);
  ASSERT_EQ(moves.size(), 1);
  Undo(moves.begin()->first);
  Pass(29 * kSecond);
  EXPECT_EQ(cluster.UsedOn("n2"), 0);
  Pass(kSecond);
  EXPECT_EQ(moves.size(), 1);
}

TEST_F(EnsembleTest, AMigrationGetsItsRoomBackAfterARestart) {
  SetNodes({1, 1});
  Apply({Preferring("n1", "a", 1, Moving::kStopFirst)});
  Set({.id = "e", .application = "app", .workloads = {Preferring("n2", "a", 1, Moving::kStopFirst)}});
  Send({.tasks = {TestAsk("other", 1)}});
  while (!Steps().empty()) {
    Reconnect(true);
    Steps().front()();
  }
  EXPECT_EQ(Layout(), "a@n2 other@n1");
  EXPECT_THAT(TakeMoves(), ElementsAre("a n1>n2"));
}

TEST_F(EnsembleTest, ARequestMovesAWorkloadAgainstItsScoresOrIsRefusedWithTheCause) {
  SetNodes({2, 2, 1});
  Apply({Preferring("n1", "a", 2)});
  Request("small", "a#1", "n3");
  EXPECT_EQ(answers["small"].message,
            "Workload a cannot run on n3. Node n3 lacks cpu (needs 2, most free is 1 on n3).");
  Request("any", "a#1");
  Run();
  Pass(600 * kSecond);
  EXPECT_THAT(TakeMoves(), ElementsAre("a n1>n2"));
}

TEST_F(EnsembleTest, ARequestEndsWithItsSource) {
  SetNodes({1, 1});
  Send({.budgets = {{.id = "pdb", .scope = "default"}}});
  Apply({Preferring("n1", "a", 1, Moving::kStopFirst)});
  Request("any", "a#1");
  EXPECT_EQ(answers["any"].state, Migration::State::kWaiting);
  Send({.releases = {"a#1"}});
  Run();
  EXPECT_EQ(answers["any"].state, Migration::State::kRefused);
  EXPECT_EQ(Layout(), "a@n1");
}

TEST_F(EnsembleTest, ACopyThatAsksForMoreThanWasDeclaredGetsANodeThatHoldsIt) {
  SetNodes({1, 2});
  Set({.id = "e", .application = "app", .workloads = {Preferring("n1")}});
  TaskSpec ask = TestAsk("a", 2, "app");
  ask.mobility = std::make_shared<Mobility>(Mobility{"e", "a"});
  Send({.tasks = {ask}});
  EXPECT_EQ(cluster.told["a"], "Its group e has no free room reserved for it yet.");
  Run();
  EXPECT_EQ(Layout(), "a@n2");
}

struct LimitedTest : ShimTest {
  LimitedTest() : ShimTest(TestConfig("{name: a, resources: {max: {vcore: 2}}}"), {.max_concurrent_moves = 1}) {}
};

TEST_F(LimitedTest, TheQuotaCountsTheGroupWholeAndAMoveOnce) {
  SetNodes({4, 4});
  Apply({Preferring("n1"), Preferring("n1", "b", 2)});
  EXPECT_THAT(plans["e"].message, HasSubstr("root.a is at its limit for cpu: 0 of 2 in use, the group needs 3"));
  Apply({Preferring("n1"), Preferring("n1", "b")});
  Set({.id = "e", .application = "app", .workloads = {Preferring("n2"), Preferring("n2", "b")}});
  EXPECT_EQ(cluster.UsedIn("root.a"), 2000);
  EXPECT_THAT(plans["e"].message, HasSubstr("At most 1 migrations"));
  Run();
  EXPECT_EQ(Layout(), "a@n2 b@n2");
}

TEST_F(LimitedTest, ABudgetHoldsUpOnlyMovesThatStopFirst) {
  SetNodes({4, 4});
  Send({.budgets = {{.id = "pdb", .scope = "default"}}});
  Apply({Preferring("n1"), Preferring("n1", "b", 1, Moving::kStopFirst)});
  Apply({Preferring("n2"), Preferring("n2", "b", 1, Moving::kStopFirst)});
  EXPECT_THAT(plans["e"].message, HasSubstr("budget pdb does not allow it"));
  EXPECT_EQ(Layout(), "a@n2 b@n1");
  Send({.budgets = {{.id = "pdb", .scope = "default", .allowed = 1}}});
  Run();
  EXPECT_EQ(Layout(), "a@n2 b@n2");
}

}  // namespace
}  // namespace berth
