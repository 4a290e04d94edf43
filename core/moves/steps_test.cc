// Plans that cannot simply be carried out.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/moves/test_ensembles.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr Moving kStops = Moving::kStopFirst;

using StepTest = ShimTest;

WorkloadSpec Revised(WorkloadSpec workload) {
  workload.revision = "2";
  return workload;
}

TEST_F(StepTest, WorkloadsThatKeepTogetherLeaveTogether) {
  SetNodes({8, 8});
  std::vector<WorkloadSpec> workloads;
  for (const char* name : {"a", "b"})
    workloads.emplace_back(WithRelations(Preferring("n1", name), {.affinity = {Beside("x")}})).labels = {{"name", "x"}};
  Apply(workloads);
  Cordon("n1");
  Run();
  EXPECT_EQ(Layout(), "a@n2 b@n2");
}

TEST_F(StepTest, ANewcomerIsJudgedAfterThoseThatRun) {
  SetNodes({8, 8});
  WorkloadSpec lax = WithRelations(Preferring("n1"), {.spread = {{Beside("x"), 2}}});
  WorkloadSpec strict = WithRelations(Preferring("n1", "b"), {.spread = {{Beside("x"), 1}}});
  lax.labels = strict.labels = {{"name", "x"}};
  Apply({lax});
  Apply({strict, lax});
  EXPECT_THAT(Layout(), testing::AnyOf("a@n1 b@n2", "a@n2 b@n1"));
}

TEST_F(StepTest, NoDetourIsTakenForAStepThatABudgetForbids) {
  SetNodes({1, 1, 1});
  ForbidStops();
  Apply({Preferring("n1"), Preferring("n2", "b", 1, kStops)});
  Apply({Preferring("n2"), Preferring("n1", "b", 1, kStops)});
  EXPECT_THAT(TakeMoves(), IsEmpty());
}

TEST_F(StepTest, APinnedWorkloadTakesNoDetour) {
  SetNodes({5, 3, 3});
  Apply({Preferring("n1", "pin", 2, Moving::kNever), Preferring("n1", "b", 3), Preferring("n2", "c", 2)});
  Apply({Revised(Preferring("n1", "pin", 3, Moving::kNever)), Preferring("n2", "b", 3), Preferring("n1", "c", 2)});
  RunForLong();
  EXPECT_EQ(Layout(), "b@n2 c@n1 pin@n1");
}

TEST_F(StepTest, SwapsThatHaveNothingToDoWithEachOtherCountApartAgainstTheLimit) {
  SetNodes(std::vector<int64_t>(10, 1));
  for (const int swapped : {0, 1}) {
    std::vector<WorkloadSpec> workloads(10);
    for (int i = 0; i < 10; ++i)
      workloads[i] = Preferring("n" + std::to_string((i ^ swapped) + 1), "w" + std::to_string(i), 1, kStops);
    Apply(workloads);
  }
  EXPECT_EQ(TakeMoves().size(), 10);
}

TEST_F(StepTest, MovesThatWaitForALostNodeHoldUpNoOthers) {
  SetNodes({9, 9});
  std::vector<WorkloadSpec> workloads(9);
  for (int i = 0; i < 9; ++i) workloads[i] = Preferring("n1", "w" + std::to_string(i), 1, kStops);
  Apply(workloads);
  Send({.removed_nodes = {"n1"}});
  Pass(kSecond);
  EXPECT_EQ(moves.size(), 9);
}

TEST_F(StepTest, WithoutAPlanWhatHasRunStartsAgainAndNothingElseHoldsRoom) {
  SetNodes({4, 4});
  Apply({Preferring("n1")});
  Set({"e", "app", "default", {Preferring("n1"), Preferring("n2", "new")}});
  Apply({Preferring("n1"), Preferring("n2", "new"), Preferring("n2", "huge", 99)});
  EXPECT_EQ(cluster.UsedOn("n2"), 0);
  Send({.releases = {"a#1"}});
  Run();
  EXPECT_EQ(Layout(), "a@n1");
  Cordon("n1");
  Send({.releases = {"a#2"}});
  Run();
  EXPECT_EQ(Layout(), "a@n2");
}

TEST_F(StepTest, AnOverfilledNodeOffersNoRoomToANewcomer) {
  SetNodes({2, 4});
  Apply({Preferring("n1", "a", 2)});
  Send({.tasks = {TestAllocation("foreign", 1, "n1")}});
  Apply({Preferring("n2", "a", 2), Preferring("n1", "b", 2)});
  EXPECT_EQ(Layout(), "a@n2 b@n2 foreign@n1");
}

TEST_F(StepTest, AnEditThatKeepsTheTotalWithinTheQuotaShrinksOneBeforeItGrowsAnother) {
  cluster.Configure(TestConfig("{name: default, resources: {max: {vcore: 4}}}"));
  SetNodes({8});
  Apply({Preferring("n1", "a", 1), Preferring("n1", "b", 3)});
  Apply({Revised(Preferring("n1", "a", 3)), Revised(Preferring("n1", "b", 1))});
  EXPECT_THAT(TakeMoves(), ElementsAre("b n1>n1", "a n1>n1"));
}

TEST_F(StepTest, ARevisionThatMendsAFailingOneIsTriedAtOnce) {
  SetNodes({1, 1});
  Apply({Preferring("n1")});
  Set({"e", "app", "default", {Preferring("n2")}});
  Set({"e", "app", "default", {Revised(Preferring("n2"))}});
  Undo(moves.begin()->first);
  EXPECT_EQ(moves.size(), 1);
}

TEST_F(StepTest, ScoresThatFlapOnceAMinuteSoonMoveNothing) {
  SetNodes({4, 4});
  for (int minute = 0; minute < 60; ++minute) {
    Apply({Preferring(minute % 2 == 0 ? "n1" : "n2")});
    for (int i = 0; i < 5; ++i) {
      Pass(10 * kSecond);
      Run();
    }
  }
  EXPECT_LE(TakeMoves().size(), 5);
}

}  // namespace
}  // namespace berth
