#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "core/engine/test_cluster.h"

namespace berth {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using ::testing::UnorderedElementsAre;

constexpr Nanos kDelay = 30 * kSecond;

std::string Guaranteed(const std::string& name, const std::string& cpus, const std::string& more = "") {
  return "{name: " + name + ", resources: {guaranteed: {vcore: " + cpus + "}}, " + more + "}";
}

TaskSpec With(PreemptionTerms terms, TaskSpec task) {
  task.preemption = terms;
  return task;
}

TaskSpec Ending(Nanos end_time, TaskSpec task) {
  task.end_time = end_time;
  return task;
}

TaskSpec High(std::string id, int64_t cpus) { return WithPriority(10, TestAsk(std::move(id), cpus, "x")); }
TaskSpec Low(std::string id, int64_t cpus, std::string node) {
  return TestAllocation(std::move(id), cpus, std::move(node), "x");
}

// The built-in configuration, with the application x.
struct ByPriority : TestCluster {
  ByPriority(std::vector<NodeSpec> nodes, std::vector<TaskSpec> tasks) {
    Send({.nodes = std::move(nodes), .applications = {{"x", "default"}}, .tasks = std::move(tasks)});
  }
};

// One node of 10 on which the application b runs five tasks of 2, b4 being the newest; then a asks for 2.
std::vector<std::string> Reclaimed(const std::string& config, const char* queue_of_a = "a",
                                   const char* queue_of_b = "b", int32_t priority = 0) {
  TestCluster cluster(config);
  Batch batch{.nodes = {TestNode("n1", 10)},
              .applications = {TestApplication("a", queue_of_a), TestApplication("b", queue_of_b)},
              .tasks = {WithPriority(priority, TestAsk("a0", 2, "a"))}};
  for (const char* id : {"b0", "b1", "b2", "b3", "b4"}) batch.tasks.push_back(TestAllocation(id, 2, "n1", "b"));
  cluster.Send(batch);
  cluster.Pass(kDelay - 1);
  if (!cluster.TakeVictims().empty()) return {"at once"};
  cluster.Pass(1);
  return cluster.TakeVictims();
}

TEST(ReclaimTest, NeedsAGuaranteeAndLeavesTheVictimItsOwn) {
  EXPECT_THAT(Reclaimed(TestConfig(Guaranteed("a", "4") + "," + Guaranteed("b", "6"))), ElementsAre("b4"));
  EXPECT_THAT(Reclaimed(TestConfig(Guaranteed("a", "4") + "," + Guaranteed("b", "8"))), ElementsAre("b4"));
  EXPECT_THAT(Reclaimed(TestConfig(Guaranteed("a", "4") + "," + Guaranteed("b", "9"))), IsEmpty());
  EXPECT_THAT(Reclaimed(TestConfig(Guaranteed("a", "4") + "," + Guaranteed("b", "10"))), IsEmpty());
  EXPECT_THAT(Reclaimed(TestConfig(Guaranteed("a", "1") + ", {name: b}")), IsEmpty());
  EXPECT_THAT(Reclaimed(TestConfig("{name: a}, {name: b}")), IsEmpty());
  EXPECT_THAT(Reclaimed(TestConfig(Guaranteed("p", "4", "queues: [{name: a}]") + ", {name: b}"), "p.a"),
              ElementsAre("b4"));
  EXPECT_THAT(Reclaimed(TestConfig(Guaranteed("p", "20", "queues: [{name: a}, {name: b}]")), "p.a", "p.b"), IsEmpty());
  EXPECT_THAT(Reclaimed(TestConfig(Guaranteed("a", "20")), "a", "a"), IsEmpty());
}

TEST(ReclaimTest, RespectsPrioritiesFencesAndSwitches) {
  const auto config = [](const std::string& of_a, const std::string& of_b, const std::string& partition = "") {
    return TestConfig(Guaranteed("a", "4", "properties: {" + of_a + "}") + ", {name: b, properties: {" + of_b + "}}",
                      "", partition);
  };
  EXPECT_THAT(Reclaimed(config("", ""), "a", "b", -1), IsEmpty());
  EXPECT_THAT(Reclaimed(config("", "priority.offset: 1")), IsEmpty());
  EXPECT_THAT(Reclaimed(config("priority.offset: 1", ""), "a", "b", -1), ElementsAre("b4"));
  EXPECT_THAT(Reclaimed(config("preemption.policy: fence", "")), IsEmpty());
  EXPECT_THAT(Reclaimed(config("", "preemption.policy: fence")), ElementsAre("b4"));
  EXPECT_THAT(Reclaimed(config("", "preemption.policy: disabled")), IsEmpty());
  EXPECT_THAT(Reclaimed(config("", "", "preemption: {enabled: false}")), IsEmpty());
}

TEST(PriorityTest, IsOffInAFileUnlessSetAndStaysWithinGuarantees) {
  const std::string enabled = "properties: {preemption.priority: enabled}";
  EXPECT_THAT(Reclaimed(TestConfig("{name: a}, {name: b}"), "a", "b", 9), IsEmpty());
  EXPECT_THAT(Reclaimed(TestConfig("{name: a}, {name: b}", enabled), "a", "b", 9), ElementsAre("at once"));
  EXPECT_THAT(Reclaimed(TestConfig("{name: a}, {name: b}", enabled), "a", "b", 0), IsEmpty());
  EXPECT_THAT(Reclaimed(TestConfig("{name: a}," + Guaranteed("b", "10"), enabled), "a", "b", 9), IsEmpty());
  EXPECT_THAT(Reclaimed(TestConfig(Guaranteed("b", "10"), enabled), "b", "b", 9), ElementsAre("at once"));
}

TEST(ReclaimTest, PushesNoOtherResourceOfTheVictimBelowItsGuarantee) {
  // The victim's queue uses 4 of memory. A guarantee that it does not reach protects nothing.
  for (const auto& [memory, victims] : {std::pair("2", 1), {"4", 0}, {"9", 1}}) {
    TestCluster cluster(TestConfig(Guaranteed("a", "2") + "," + Guaranteed("b", std::string("1, memory: ") + memory)));
    const auto shape = MakeShape({{"cpu", 2000}, {"memory", 2}});
    cluster.Send({.nodes = {{"n1", {{"cpu", 4000}, {"memory", 100}}}},
                  .applications = {TestApplication("a", "a"), TestApplication("b", "b")},
                  .tasks = {{"b1", "b", shape, "n1"}, {"b2", "b", shape, "n1"}, TestAsk("a1", 2, "a")}});
    cluster.Pass(kDelay);
    EXPECT_THAT(cluster.TakeVictims(), SizeIs(victims)) << memory;
  }
}

TEST(ReclaimTest, TakesNoMoreVictimsThanNeededAndNotTheDriver) {
  TestCluster cluster(TestConfig(Guaranteed("a", "4") + ", {name: b}"));
  Batch batch{.nodes = {TestNode("n1", 7)}, .applications = {TestApplication("a", "a"), TestApplication("b", "b")}};
  for (const char* id : {"b1", "b2", "b3", "b4", "b5", "b6"}) batch.tasks.push_back(TestAllocation(id, 1, "n1", "b"));
  batch.tasks.push_back(With({.originator = true}, TestAllocation("driver", 1, "n1", "b")));
  batch.tasks.push_back(TestAsk("p", 2, "a"));
  cluster.Send(batch);
  for (int i = 0; i < 3; ++i) cluster.Pass(kDelay);
  EXPECT_THAT(cluster.TakeVictims(), UnorderedElementsAre("b5", "b6"));
}

// Every queue always wants more, and each victim asks again.
TEST(ReclaimTest, SharesConvergeOnTheGuaranteesAndEvictionsStop) {
  for (uint32_t seed = 1; seed <= 10; ++seed) {
    std::mt19937 random(seed);
    const std::vector<std::string> queues = {"a", "b", "c"};
    std::vector<int64_t> millicores;
    std::string list;
    for (const std::string& queue : queues) {
      list += Guaranteed(queue, std::to_string(millicores.emplace_back(500 * (1 + random() % 8))) + "m") + ",";
    }
    TestCluster cluster(TestConfig(list));
    cluster.Send({.nodes = {TestNode("n1", 6), TestNode("n2", 6)}});
    int serial = 0;
    const auto ask = [&](const std::string& queue) { return TestAsk(queue + std::to_string(++serial), 1, queue); };
    for (const std::string& queue : queues) {
      cluster.Send({.applications = {TestApplication(queue, queue)}});
      for (int i = 0; i < 12; ++i) cluster.Send({.tasks = {ask(queue)}});
    }
    int64_t evictions = 0;
    for (int minute = 0; minute < 60; ++minute) {
      cluster.Pass(60 * kSecond);
      for (const std::string& victim : cluster.TakeVictims()) {
        cluster.Send({.tasks = {ask(victim.substr(0, 1))}, .releases = {victim}});
        ++evictions;
      }
    }
    for (size_t i = 0; i < queues.size(); ++i) {
      EXPECT_GE(cluster.UsedIn("root." + queues[i]), millicores[i] / 1000 * 1000) << "seed " << seed;
    }
    EXPECT_EQ(evictions, (millicores[1] / 1000) + (millicores[2] / 1000)) << "seed " << seed;
  }
}

TEST(ReclaimTest, EqualsDoNotEvictEachOtherEndlessly) {
  TestCluster cluster(TestConfig(Guaranteed("red", "1500m") + "," + Guaranteed("blue", "1500m")));
  cluster.Send({.nodes = {TestNode("n1", 3)}});
  for (const std::string queue : {"red", "blue"}) {
    cluster.Send(
        {.applications = {TestApplication(queue, queue)},
         .tasks = {TestAsk(queue + "1", 1, queue), TestAsk(queue + "2", 1, queue), TestAsk(queue + "3", 1, queue)}});
  }
  cluster.Pass(kDelay);
  EXPECT_THAT(cluster.TakeVictims(), ElementsAre("red3"));
  EXPECT_THAT(cluster.Send({.tasks = {TestAsk("red4", 1, "red")}, .releases = {"red3"}}), ElementsAre("blue1@n1"));
  for (int minute = 0; minute < 60; ++minute) cluster.Pass(60 * kSecond);
  EXPECT_THAT(cluster.TakeVictims(), IsEmpty());
}

TEST(VictimsTest, AreTheLeastImportantAndNeverForeignOrPinned) {
  const auto victims = [](std::vector<TaskSpec> tasks, TaskSpec ask = High("high", 4)) {
    tasks.push_back(std::move(ask));
    return ByPriority({TestNode("n1", 4), TestNode("n2", 4)}, std::move(tasks)).TakeVictims();
  };
  const TaskSpec on_n1 = Low("a", 4, "n1");
  EXPECT_THAT(victims({on_n1, WithPriority(5, Low("b", 4, "n2"))}), ElementsAre("a"));
  EXPECT_THAT(victims({With({.opted_out = true}, on_n1), WithPriority(5, Low("b", 4, "n2"))}), ElementsAre("b"));
  EXPECT_THAT(victims({on_n1, Low("b", 2, "n2"), Low("c", 2, "n2")}), ElementsAre("a"));
  EXPECT_THAT(victims({TestAllocation("foreign", 4, "n1"), With({.pinned = true}, Low("b", 4, "n2"))}), IsEmpty());
  EXPECT_THAT(victims({on_n1, Low("b", 4, "n2")}, With({.never_preempts = true}, High("high", 4))), IsEmpty());
  EXPECT_THAT(victims({on_n1, Low("b", 4, "n2")}, High("too large", 5)), IsEmpty());
  // Taking the least important first would stop both, though the larger alone is enough.
  EXPECT_THAT(victims({Low("small", 1, "n1"), WithPriority(5, Low("large", 3, "n1")), TestAllocation("f", 4, "n2")},
                      High("high", 3)),
              ElementsAre("large"));
}

TEST(VictimsTest, AreNotTakenOnANodeThatTheAskCannotUse) {
  NodeSpec tainted = TestNode("n1", 4);
  tainted.taints = {{"spot"}};
  ByPriority cluster({tainted, TestNode("n2", 4)},
                     {Low("a", 4, "n1"), WithPriority(5, Low("b", 4, "n2")), High("high", 4)});
  EXPECT_THAT(cluster.TakeVictims(), ElementsAre("b"));
}

TEST(VictimsTest, MakeRoomInAFullQueueFromAnyNode) {
  TestCluster cluster(
      TestConfig("{name: a, resources: {max: {vcore: 4}}}, {name: b}", "properties: {preemption.priority: enabled}"));
  cluster.Send({.nodes = {TestNode("n1", 2), TestNode("n2", 2), TestNode("n3", 9)},
                .applications = {TestApplication("x", "a"), TestApplication("y", "b")},
                .tasks = {Low("a", 2, "n1"), Low("b", 2, "n2"), WithPriority(-9, TestAllocation("other", 1, "n3", "y")),
                          High("high", 3), TestAsk("later", 1, "x"), TestAsk("last", 1, "x")}});
  EXPECT_THAT(cluster.TakeVictims(), UnorderedElementsAre("a", "b"));
  EXPECT_THAT(cluster.Send({.releases = {"a"}}), ElementsAre("later@n3"));
  EXPECT_THAT(cluster.Send({.releases = {"b"}}), ElementsAre("high@n3"));
}

TEST(PinnedTest, TakesItsNodeFromEqualsButNotFromAHigherPriority) {
  TestCluster cluster(TestConfig(Guaranteed("a", "9"), "", "preemption: {enabled: false}"));
  const auto daemon = [](const std::string& node) {
    TaskSpec ask = With({.pinned = true}, TestAsk("daemon-" + node, 0, "x"));
    ask.shape = MakeShape({{"cpu", 1000}}, {.node_affinity = {{NodeTerm{.names = {{"", Operator::kIn, {node}}}}}}});
    return ask;
  };
  cluster.Send({.nodes = {TestNode("n1", 4), TestNode("n2", 4)},
                .applications = {TestApplication("x", "a")},
                .tasks = {Low("a", 4, "n1"), WithPriority(1, Low("b", 4, "n2")), daemon("n1"), daemon("n2")}});
  EXPECT_THAT(cluster.TakeVictims(), ElementsAre("a"));
}

TEST(ReservationTest, AVictimIsChargedUntilItIsGoneAndItsRoomIsKept) {
  ByPriority cluster({TestNode("n1", 6)}, {Low("low", 6, "n1"), High("high", 6)});
  cluster.Send({.tasks = {Ending(cluster.now + (90 * kSecond), Low("low", 6, "n1"))}});
  EXPECT_THAT(cluster.Pass(70 * kSecond), IsEmpty());
  EXPECT_EQ(cluster.told["high"], "Room is reserved on n1; waiting for low to end.");
  const TaskSpec rival = With({.never_preempts = true}, WithPriority(99, TestAsk("rival", 6, "x")));
  EXPECT_THAT(cluster.Send({.tasks = {rival}, .releases = {"low"}}), ElementsAre("high@n1"));
  EXPECT_THAT(cluster.TakeVictims(), ElementsAre("low"));
}

TEST(ReservationTest, OneVictimServesTwoAsks) {
  ByPriority cluster({TestNode("n1", 4), TestNode("n2", 4)},
                     {WithPriority(5, Low("b", 4, "n2")), Low("a", 4, "n1"), High("h1", 2), High("h2", 2)});
  EXPECT_THAT(cluster.Send({.releases = {"a"}}), ElementsAre("h1@n1", "h2@n1"));
  EXPECT_THAT(cluster.TakeVictims(), ElementsAre("a"));
}

class TwoFullNodesTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_THAT(cluster_.TakeVictims(), ElementsAre("a")); }

  std::vector<NodeSpec> nodes_ = {TestNode("n1", 4), TestNode("n2", 4)};
  TaskSpec a_ = Low("a", 4, "n1");
  TaskSpec b_ = WithPriority(1, Low("b", 4, "n2"));
  ByPriority cluster_{nodes_, {a_, b_, High("high", 4)}};
};

TEST_F(TwoFullNodesTest, AVictimThatNeverEndsIsGivenUp) {
  cluster_.Send({.tasks = {Ending(cluster_.now + (10 * kSecond), a_)}});
  cluster_.Pass(39 * kSecond);
  EXPECT_THAT(cluster_.TakeVictims(), IsEmpty());
  cluster_.Pass(kSecond);
  EXPECT_THAT(cluster_.TakeVictims(), ElementsAre("b"));
  EXPECT_EQ(cluster_.UsedOn("n1"), 4000);
}

TEST_F(TwoFullNodesTest, RoomElsewhereIsTakenAtOnce) {
  EXPECT_THAT(cluster_.Send({.releases = {"b"}}), ElementsAre("high@n2"));
  EXPECT_TRUE(cluster_.partition.state().reserved.empty());
}

TEST_F(TwoFullNodesTest, AForeignPodThatTakesTheRoomVoidsTheReservation) {
  cluster_.Send({.tasks = {TestAllocation("foreign", 1, "n1")}, .releases = {"a"}});
  EXPECT_THAT(cluster_.TakeVictims(), ElementsAre("b"));
}

TEST_F(TwoFullNodesTest, ARefusalLeadsToAnotherPlanAndThenToAPause) {
  cluster_.Send({.disruption_failures = {{1, "a", "default/web"}}});
  EXPECT_THAT(cluster_.TakeVictims(), ElementsAre("b"));
  cluster_.Send({.disruption_failures = {{2, "b"}}});
  cluster_.Pass(29 * kSecond);
  EXPECT_THAT(cluster_.TakeVictims(), IsEmpty());
  EXPECT_THAT(cluster_.told["high"], HasSubstr("disruption budget default/web forbids it"));
  cluster_.Pass(kSecond);
  cluster_.Pass(kSecond);
  EXPECT_THAT(cluster_.TakeVictims(), ElementsAre("a"));
}

TEST_F(TwoFullNodesTest, TheReservationComesBackAfterARestart) {
  TaskSpec high = High("high", 4);
  high.reserved_node = "n1";
  TestCluster restarted;
  ASSERT_TRUE(restarted.partition.Open({.epoch = 1}).ok());
  restarted.Send({.nodes = nodes_,
                  .applications = {{"x", "default"}},
                  .tasks = {With({.never_preempts = true}, High("older", 4)), high, Ending(restarted.now, a_), b_},
                  .snapshot_complete = true});
  EXPECT_THAT(restarted.Send({.releases = {"a"}}), ElementsAre("high@n1"));
  EXPECT_THAT(restarted.TakeVictims(), IsEmpty());
}

TEST(BudgetTest, AllowsOneOfTwoAndIsNamedToTheOther) {
  ByPriority cluster({TestNode("n1", 4), TestNode("n2", 4)}, {Low("a", 4, "n1"), Low("b", 4, "n2")});
  cluster.Send({.tasks = {High("h1", 4), High("h2", 4)}, .budgets = {{"default/web", "default", {}, 1}}});
  const std::vector<std::string> victims = cluster.TakeVictims();
  ASSERT_THAT(victims, SizeIs(1));
  EXPECT_THAT(cluster.told["h2"], HasSubstr("disruption budget default/web forbids it"));
  // The victim's end is known before the budget's new count is.
  cluster.Send({.releases = victims});
  cluster.Pass(kSecond);
  EXPECT_THAT(cluster.TakeVictims(), IsEmpty());
  cluster.Send({.budgets = {{"default/web", "default", {}, 1}}});
  cluster.Pass(kSecond);
  EXPECT_THAT(cluster.TakeVictims(), SizeIs(1));
}

TEST(OverMaxTest, ALoweredMaximumStopsPodsOnlyWhereAskedAndNoMoreThanTheExcess) {
  for (const bool enabled : {false, true}) {
    TestCluster cluster(TestConfig("{name: a}"));
    cluster.Send({.nodes = {TestNode("n1", 9)},
                  .applications = {TestApplication("x", "a")},
                  .tasks = {Low("a", 2, "n1"), Low("b", 2, "n1"), Low("c", 2, "n1")}});
    cluster.Configure(TestConfig("{name: a, resources: {max: {vcore: 3}}, properties: {quota.preemption.delay: 1m}}",
                                 "", enabled ? "preemption: {quotapreemptionenabled: true}" : ""));
    cluster.Pass(kSecond);
    cluster.Pass(59 * kSecond);
    EXPECT_THAT(cluster.TakeVictims(), IsEmpty());
    cluster.Pass(kSecond);
    cluster.Pass(kSecond);
    EXPECT_EQ(cluster.TakeVictims(), enabled ? std::vector<std::string>{"c"} : std::vector<std::string>{});
  }
}

TEST(OverMaxTest, WhatAChildShedsCountsForItsParent) {
  const auto config = [](const std::string& parent, const std::string& child) {
    return TestConfig("{name: p, properties: {quota.preemption.delay: 1s}, resources: {max: {vcore: " + parent +
                          "}}, queues: [{name: a, resources: {max: {vcore: " + child + "}}}, {name: b}]}",
                      "", "preemption: {quotapreemptionenabled: true}");
  };
  TestCluster cluster(config("3", "2"));
  cluster.Send({.nodes = {TestNode("n1", 3)},
                .applications = {TestApplication("x", "p.a"), TestApplication("y", "p.b")},
                .tasks = {Low("a1", 1, "n1"), Low("a2", 1, "n1"), TestAllocation("b", 1, "n1", "y")}});
  cluster.Configure(config("2", "1"));
  cluster.Pass(kSecond);
  cluster.Pass(kSecond);
  EXPECT_THAT(cluster.TakeVictims(), ElementsAre("a2"));
}

TEST(VictimsTest, AreLargeWhereSmallOnesWouldUseUpAGuaranteeOrABudget) {
  const std::vector<TaskSpec> running = {Low("big", 4, "n1"), Low("s1", 1, "n1"), Low("s2", 1, "n1")};
  TestCluster guaranteed(TestConfig(Guaranteed("a", "4") + "," + Guaranteed("b", "2")));
  guaranteed.Send({.nodes = {TestNode("n1", 6)},
                   .applications = {TestApplication("y", "a"), TestApplication("x", "b")},
                   .tasks = running});
  guaranteed.Send({.tasks = {TestAsk("p", 4, "y")}});
  guaranteed.Pass(kDelay);
  EXPECT_THAT(guaranteed.TakeVictims(), ElementsAre("big"));

  ByPriority budgeted({TestNode("n1", 6)}, running);
  budgeted.Send({.tasks = {High("high", 4)}, .budgets = {{"all", "default", {}, 1}}});
  EXPECT_THAT(budgeted.TakeVictims(), ElementsAre("big"));
}

TEST(BudgetTest, TheOneThatRefusesIsNamed) {
  TaskSpec guarded = Low("a", 2, "n1");
  TaskSpec free = Low("b", 2, "n1");
  guarded.scope = "strict";
  ByPriority cluster({TestNode("n1", 4)}, {guarded, free});
  cluster.Send({.tasks = {High("high", 4)}, .budgets = {{"none", "strict", {}, 0}, {"many", "default", {}, 50}}});
  EXPECT_THAT(cluster.told["high"], HasSubstr("disruption budget none"));
}

TEST(ReservationTest, DoesNotCountAgainstItsOwnAskInAFullQueue) {
  TestCluster cluster(
      TestConfig("{name: a, resources: {max: {vcore: 4}}}, {name: b}", "properties: {preemption.priority: enabled}"));
  cluster.Send({.nodes = {TestNode("n1", 4), TestNode("n2", 4)},
                .applications = {TestApplication("x", "b"), TestApplication("y", "a")},
                .tasks = {Low("a", 4, "n1"), Low("b", 4, "n2"), WithPriority(9, TestAsk("high", 4, "y"))}});
  EXPECT_THAT(cluster.TakeVictims(), ElementsAre("b"));
  EXPECT_THAT(cluster.Send({.releases = {"a"}}), ElementsAre("high@n1"));
}

TEST(ReservationTest, PassesToAnAskThatWouldStopItsOwner) {
  for (const TaskSpec& stronger : {High("p", 4), With({.pinned = true}, WithPriority(1, TestAsk("p", 4, "x")))}) {
    ByPriority cluster({TestNode("n1", 4)}, {Low("low", 4, "n1"), WithPriority(1, TestAsk("middle", 4, "x"))});
    cluster.Send({.tasks = {stronger}});
    EXPECT_THAT(cluster.Send({.releases = {"low"}}), ElementsAre("p@n1"));
    cluster.Pass(kDelay);
    EXPECT_THAT(cluster.TakeVictims(), ElementsAre("low"));
  }
}

TEST(AgendaTest, WhilePlacementsAwaitAnswersOnlyAHigherPriorityThanTheNextPreempts) {
  for (const int32_t priority : {5, 20}) {
    TestCluster cluster;
    ASSERT_TRUE(cluster.partition.Open({.epoch = 1, .max_unconfirmed = 1}).ok());
    cluster.Send({.nodes = {TestNode("small", 1)},
                  .applications = {{"x", "default"}},
                  .tasks = {High("unanswered", 1)},
                  .snapshot_complete = true});
    cluster.Send({.nodes = {TestNode("n1", 4)},
                  .tasks = {Low("low", 2, "n1"), High("next", 2), WithPriority(priority, TestAsk("p", 4, "x"))}});
    EXPECT_THAT(cluster.TakeVictims(), SizeIs(priority > 10 ? 1 : 0));
  }
}

TEST(AgendaTest, ConstantChangeDoesNotStarveTheLastInARound) {
  ByPriority cluster({TestNode("n1", 1)}, {Low("low", 1, "n1")});
  Batch batch{.tasks = {WithPriority(1, TestAsk("could", 1, "x"))}};
  for (int cpus = 2; cpus < 20; ++cpus) batch.tasks.push_back(High("large" + std::to_string(cpus), cpus));
  cluster.partition.Apply(batch, cluster.now);
  size_t disruptions = 0;
  for (int slice = 0; slice < 100; ++slice) {
    cluster.partition.Apply({}, cluster.now += kSecond);
    cluster.partition.Work(cluster.now, 25);
    disruptions += cluster.partition.TakeDecisions().disruptions.size();
  }
  EXPECT_EQ(disruptions, 1);
}

}  // namespace
}  // namespace berth
