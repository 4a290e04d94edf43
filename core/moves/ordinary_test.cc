#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/engine/test_gangs.h"
#include "core/moves/test_ensembles.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

using OrdinaryTest = ShimTest;

TaskSpec Fixed(std::string id, int64_t cpus, std::string node) {
  return TestAllocation(std::move(id), cpus, std::move(node), "app");
}

TEST_F(OrdinaryTest, DefragmentsOnlyOnceTheMovedOneHasSomewhereToGo) {
  Send({.nodes = {TestNode("n1", 8), {.name = "n2", .capacity = {{"cpu", 8000}}, .taints = {{"spot"}}}},
        .tasks = {TestMovable("a", 4, "n1"), Fixed("b", 4, "n2"), TestAsk("p", 8)}});
  Run();
  EXPECT_THAT(TakeMoves(), IsEmpty());
  SetNodes({8, 8});
  Pass(kSecond);
  EXPECT_EQ(cluster.told["p"], "Room is being made on n1 by moving a.");
  Send({.tasks = {WithPriority(9, TestAsk("small", 1))}});
  Run();
  EXPECT_THAT(TakeMoves(), ElementsAre("a n1>n2"));
  EXPECT_EQ(Layout(), "a+@n2 b@n2 p@n1");
}

TEST_F(OrdinaryTest, EvictsNothingThatWouldNotFitElsewhere) {
  SetNodes({8, 8});
  Send({.tasks = {TestMovable("a", 7, "n1"), Fixed("b", 4, "n2"), TestAsk("p", 8)}});
  Run();
  EXPECT_THAT(TakeMoves(), IsEmpty());
}

TEST_F(OrdinaryTest, TakesTheFewestMovesThatBudgetsAllow) {
  SetNodes({4, 4, 3});
  TaskSpec guarded = TestMovable("c", 2, "n2");
  guarded.scope = "guarded";
  const std::vector tasks = {TestMovable("a", 1, "n1"), TestMovable("b", 1, "n1"), guarded};
  Send({.tasks = tasks, .budgets = {{.id = "pdb", .scope = "guarded"}}});
  TestShim unguarded = static_cast<const TestShim&>(*this);
  unguarded.Send({.tasks = {TestAsk("p", 4)}, .removed_budgets = {"pdb"}});
  unguarded.Run();
  EXPECT_THAT(unguarded.TakeMoves(), ElementsAre("c n2>n3"));
  Send({.tasks = {TestAsk("p", 4)}});
  Run();
  EXPECT_THAT(TakeMoves(), UnorderedElementsAre(testing::StartsWith("a n1"), testing::StartsWith("b n1")));
  EXPECT_THAT(Layout(), HasSubstr("p@n1"));
}

TEST_F(OrdinaryTest, MakesRoomForAWholeGangOrNotAtAll) {
  SetNodes({4, 4, 2});
  Send({.tasks = {TestMovable("a", 1, "n1"), TestMovable("b", 2, "n2")}});
  Send(WithMembers(TestGang("g", 2), 2, 4));
  Run();
  EXPECT_THAT(TakeMoves(), IsEmpty());
  SetNodes({4, 4, 3});
  Pass(kSecond);
  Send({.tasks = {TestAsk("small", 1)}});
  Run();
  EXPECT_EQ(Layout().substr(0, 11), "a+@n3 b+@n3");
  EXPECT_EQ(cluster.gangs["g"].state, GangState::kRunning);
}

TEST_F(OrdinaryTest, ARefusedEvictionEndsTheClearingAndSparesThePod) {
  SetNodes({2, 1});
  Send({.tasks = {TestMovable("a", 1, "n1"), TestAsk("p", 2)}});
  Pass(kSecond);
  ASSERT_EQ(moves.size(), 1);
  Undo(moves.begin()->first);
  Run();
  EXPECT_EQ(cluster.UsedOn("n1") + cluster.UsedOn("n2"), 1000);
  EXPECT_THAT(cluster.told["p"], HasSubstr("lack cpu"));
}

TEST_F(OrdinaryTest, MovesOffANodeThatNoLongerSuitsAndKeepsTheRoomForTheReplacement) {
  SetNodes({2, 1});
  Send({.tasks = {TestMovable("a", 1, "n1"), Fixed("b", 1, "n1")}});
  Cordon("n1");
  Pass(kSecond);
  EXPECT_EQ(answers.begin()->second.message, "Node n1 is cordoned.");
  Send({.tasks = {TestAsk("other", 1)}});
  while (!Steps().empty()) {
    Reconnect(true);
    Steps().front()();
  }
  EXPECT_EQ(Layout(), "a+@n2 b@n1");
}

TEST_F(OrdinaryTest, OfTwoThatExcludeEachOtherOnlyOneMoves) {
  for (const char* name : {"n1", "n2", "n3"}) Send({.nodes = {{name, {{"cpu", 4000}}, {{"host", name}}}}});
  std::vector twins = {TestMovable("a", 1, "n1"), TestMovable("b", 1, "n1")};
  for (TaskSpec& twin : twins)
    twin.shape = MakeShape({{"cpu", 1000}}, {}, {.anti_affinity = {{{.labels = std::vector<Requirement>()}, "host"}}});
  Send({.tasks = twins});
  Run();
  Run();
  EXPECT_THAT(TakeMoves(), ElementsAre("a n1>n2"));
}

TEST_F(OrdinaryTest, PodsWhoseAffinitiesChaseEachOtherComeToRest) {
  SetNodes({8, 8, 8});
  Batch batch;
  for (const auto& [name, next, node] : {std::tuple("a", "b", "n1"), {"b", "c", "n2"}, {"c", "a", "n3"}}) {
    TaskSpec& task = batch.tasks.emplace_back(TestMovable(name, 1, node));
    task.labels = {{"name", name}};
    task.shape = MakeShape({{"cpu", 3000}}, {}, {.affinity = {Beside(next)}, .spread = {{Beside(name)}}});
  }
  Send(batch);
  for (int i = 0; i < 100; ++i) Run();
  EXPECT_THAT(TakeMoves().size(), testing::AllOf(testing::Gt(0), testing::Lt(25)));
}

TEST_F(OrdinaryTest, ARequestWaitsForRoomOrIsRefusedWithTheCause) {
  SetNodes({4, 1});
  TaskSpec unmarked = TestMovable("b", 1, "n1");
  unmarked.mobility = std::make_shared<Mobility>(Mobility{.owner = "b"});
  Send({.tasks = {TestMovable("a", 2, "n1"), unmarked, Fixed("bare", 1, "n1")}});
  for (const char* id : {"a", "b", "bare", "unknown"}) Request(id, id, "n2");
  EXPECT_EQ(answers["a"].state, Migration::State::kWaiting);
  EXPECT_THAT(answers["b"].message, HasSubstr("not marked as movable"));
  EXPECT_THAT(answers["bare"].message, HasSubstr("nothing would replace it"));
  EXPECT_EQ(answers["unknown"].state, Migration::State::kRefused);
  SetNodes({4, 3});
  Run();
  EXPECT_THAT(TakeMoves(), ElementsAre("a n1>n2"));
  cluster.Configure(TestConfig("{name: default, properties: {migration.enabled: 'true'}}"));
  Request("again", "b", "n2");
  EXPECT_THAT(TakeMoves(), ElementsAre("b n1>n2"));
}

}  // namespace
}  // namespace berth
