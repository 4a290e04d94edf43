#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/engine/test_gangs.h"

namespace berth {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using ::testing::UnorderedElementsAre;

const std::string kPreempting = TestConfig("{name: q, properties: {preemption.priority: enabled}}");

Batch Fill(const std::string& prefix, int count, const std::string& node, const std::string& application = "") {
  Batch batch;
  for (int i = 1; i <= count; ++i)
    batch.tasks.push_back(TestAllocation(prefix + std::to_string(i), 1, node, application));
  return batch;
}

TestCluster Crowded(const std::string& config) {
  TestCluster cluster(config);
  cluster.Send({.nodes = {TestNode("n1", 4), TestNode("n2", 4)},
                .applications = {TestApplication("low", "q"), TestApplication("app", "q")}});
  cluster.Send(Fill("a", 4, "n1", "low"));
  cluster.Send(Fill("b", 4, "n2", "low"));
  return cluster;
}

GangSpec Urgent(uint32_t size) {
  GangSpec gang = TestGang("g", size, 0, "app");
  gang.priority = 5;
  return gang;
}

TEST(GangStarvationTest, SmallJobsDoNotStarveALargeOne) {
  TestCluster cluster = Crowded(TestConfig("{name: q}", "", "preemption: {enabled: false}"));
  cluster.Send(WithMembers(Urgent(2), 2, 4));
  std::vector<std::string> running = {"a1", "b1", "a2", "b2", "a3", "b3", "a4", "b4"};
  size_t ended = 0;
  for (; cluster.gangs["g"].state == GangState::kWaiting; ++ended) {
    cluster.Pass(10 * kSecond);
    const std::string fresh = "fresh" + std::to_string(ended);
    cluster.Send({.tasks = {TestAsk(fresh, 1, "low")}, .releases = {running.at(ended)}});
    if (!cluster.told.contains(fresh)) running.push_back(fresh);
    if (ended == 4) {
      EXPECT_THAT(cluster.told[fresh], HasSubstr("is reserved for gang g"));
    }
  }
  // Two were replaced before the gang was 30 s old.
  EXPECT_EQ(ended, 10);
}

TEST(GangStarvationTest, MoreUrgentWorkPassesTheHold) {
  TestCluster cluster = Crowded(TestConfig("{name: q}", "", "preemption: {enabled: false}"));
  cluster.Send(WithMembers(Urgent(2), 2, 4));
  cluster.Pass(30 * kSecond);
  EXPECT_THAT(cluster.Send({.tasks = {WithPriority(5, TestAsk("equal", 1, "low"))}, .releases = {"a1", "a2"}}),
              IsEmpty());
  EXPECT_THAT(cluster.Send({.tasks = {WithPriority(6, TestAsk("higher", 1, "low"))}}), ElementsAre("higher@n1"));
}

TEST(GangStarvationTest, AHoldEndsIfTheRoomNeverFrees) {
  TestCluster cluster = Crowded(TestConfig("{name: q}", "", "preemption: {enabled: false}"));
  cluster.Send(WithMembers(Urgent(2), 2, 4));
  cluster.Pass(30 * kSecond);
  cluster.Send({.tasks = {TestAsk("small", 1, "low")}, .releases = {"a1", "a2"}});
  EXPECT_THAT(cluster.Pass(599 * kSecond), IsEmpty());
  EXPECT_THAT(cluster.Pass(kSecond), ElementsAre("small@n1"));
  cluster.Pass(600 * kSecond);
  cluster.Send({.tasks = {TestAsk("later", 1, "low")}});
  EXPECT_THAT(cluster.Pass(1199 * kSecond), IsEmpty());
  EXPECT_THAT(cluster.Pass(kSecond), ElementsAre("later@n1"));
}

TEST(GangStarvationTest, SmallJobsDoNotStarveItOfQuota) {
  TestCluster cluster =
      Crowded(TestConfig("{name: q, resources: {max: {cpu: 8}}}", "", "preemption: {enabled: false}"));
  cluster.Send({.nodes = {TestNode("n3", 99)}});
  cluster.Send(WithMembers(Urgent(2), 2, 1));
  cluster.Pass(30 * kSecond);
  EXPECT_THAT(cluster.Send({.tasks = {TestAsk("small", 1, "low")}, .releases = {"a1"}}), IsEmpty());
  EXPECT_THAT(cluster.Send({.releases = {"a2"}}), ElementsAre("g1@n3", "g2@n3"));
}

TEST(GangPreemptionTest, StopsNothingUnlessTheWholeGangThenFits) {
  TestCluster cluster = Crowded(kPreempting);
  cluster.Send({.tasks = {WithPriority(9, TestAllocation("b4", 1, "n2", "low"))}});
  cluster.Send(WithMembers(Urgent(2), 2, 4));
  cluster.Pass(10 * kSecond);
  EXPECT_THAT(cluster.TakeVictims(), IsEmpty());
}

TEST(GangPreemptionTest, KeepsTheRoomUntilTheLastVictimHasGone) {
  TestCluster cluster = Crowded(kPreempting);
  cluster.Send(WithMembers(Urgent(2), 2, 3));
  const std::vector<std::string> victims = cluster.TakeVictims();
  ASSERT_THAT(victims, SizeIs(6));
  EXPECT_EQ(cluster.said.disruptions.at(0).gang, "g");
  EXPECT_THAT(cluster.told["g1"], HasSubstr("Room is reserved"));
  cluster.Send({.tasks = {TestAsk("small", 1, "low")}});
  for (size_t i = 0; i < 5; ++i) EXPECT_THAT(cluster.Send({.releases = {victims[i]}}), IsEmpty());
  EXPECT_THAT(cluster.Send({.releases = {victims[5]}}), UnorderedElementsAre("g1@n1", "g2@n2"));
  EXPECT_THAT(cluster.TakeVictims(), IsEmpty());
}

TEST(GangPreemptionTest, ALaterHoldDoesNotTakeTheRoomThatItsVictimsLeave) {
  TestCluster cluster = Crowded(kPreempting);
  cluster.Send(WithMembers(Urgent(2), 2, 3));
  GangSpec rival = Urgent(2);
  rival.id = "rival";
  cluster.Send(WithMembers(rival, 2, 4));
  cluster.Pass(30 * kSecond);
  EXPECT_THAT(cluster.Send({.releases = cluster.TakeVictims()}), UnorderedElementsAre("g1@n1", "g2@n2"));
}

TEST(GangPreemptionTest, ABudgetMustCoverAllItsVictims) {
  TestCluster cluster = Crowded(kPreempting);
  cluster.Send({.budgets = {{"web", "default", {}, 5}}});
  cluster.Send(WithMembers(Urgent(2), 2, 3));
  EXPECT_THAT(cluster.TakeVictims(), IsEmpty());
  EXPECT_THAT(cluster.told["g1"], HasSubstr("disruption budget web"));
  cluster.Send({.budgets = {{"web", "default", {}, 6}}});
  cluster.Pass(kSecond);
  EXPECT_THAT(cluster.TakeVictims(), SizeIs(6));
}

TEST(GangPreemptionTest, TheWholeGangMustBeWithinItsGuarantee) {
  for (const int size : {2, 3}) {
    TestCluster cluster = Crowded(TestConfig("{name: q}, {name: own, resources: {guaranteed: {cpu: 2}}}"));
    cluster.Send({.applications = {TestApplication("mine", "own")}});
    cluster.Send(WithMembers(TestGang("g", size, 0, "mine"), size, 1));
    cluster.Pass(60 * kSecond);
    EXPECT_THAT(cluster.TakeVictims(), SizeIs(size == 2 ? 2 : 0));
  }
}

TEST(GangPreemptionTest, SurplusGoesFirstThenSlotsAndMembersAndTheDriverLast) {
  TestCluster cluster(kPreempting);
  GangSpec gang = TestGang("g", 3, 1, "low");
  cluster.Send(
      {.nodes = {TestNode("n1", 4)}, .applications = {TestApplication("low", "q"), TestApplication("app", "q")}});
  Batch batch = WithMembers(gang, 4, 1);
  batch.tasks[0].create_time = batch.tasks[1].create_time = 2;
  batch.tasks[2].create_time = 3;
  batch.tasks[3].preemption.originator = true;
  cluster.Send(batch);
  cluster.Send({.tasks = {WithPriority(5, TestAsk("p", 3, "app"))}});
  EXPECT_THAT(cluster.TakeVictims(), ElementsAre("g3", testing::Ne("g4"), testing::Ne("g4")));
}

TEST(GangPreemptionTest, MinResourcesGiveWayAndDoNotTakeBackTheQuota) {
  for (const int executors : {2, 3}) {
    TestCluster cluster(
        TestConfig("{name: q, resources: {max: {cpu: 4}}, properties: {preemption.priority: enabled}}"));
    cluster.Send(
        {.nodes = {TestNode("n1", 9)}, .applications = {TestApplication("low", "q"), TestApplication("app", "q")}});
    GangSpec gang = TestGang("g", 1, 0, "low");
    gang.min_resources = {{"cpu", 4000}};
    cluster.Send(WithMembers(gang, 1, 1));
    cluster.Pass(kSecond);
    cluster.Send(WithMembers(gang, 1 + executors, 1));
    cluster.Send({.tasks = {WithPriority(5, TestAsk("p", 1, "app"))}});
    const std::vector<std::string> victims = cluster.TakeVictims();
    EXPECT_THAT(victims, SizeIs(executors == 3 ? 1 : 0));
    cluster.Send({.releases = victims});
    EXPECT_EQ(cluster.said.placements.back().ask, "p");
    EXPECT_THAT(cluster.TakeVictims(), IsEmpty());
  }
}

TEST(GangPreemptionTest, ASlotGivesWayWithoutAnyEviction) {
  TestCluster cluster(kPreempting);
  cluster.Send(
      {.nodes = {TestNode("n1", 2)}, .applications = {TestApplication("low", "q"), TestApplication("app", "q")}});
  cluster.Send(WithMembers(TestGang("g", 2, 1, "low"), 1, 1));
  EXPECT_THAT(cluster.Send({.tasks = {WithPriority(5, TestAsk("p", 1, "app"))}}), ElementsAre("p@n1"));
  EXPECT_THAT(cluster.said.disruptions, IsEmpty());
}

}  // namespace

}  // namespace berth
