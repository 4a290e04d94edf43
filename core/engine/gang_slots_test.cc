#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/engine/test_gangs.h"

namespace berth {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

void Reconnect(TestCluster& cluster, uint64_t epoch) { ASSERT_TRUE(cluster.partition.Open({.epoch = epoch}).ok()); }

TEST(GangSlotTest, RoomIsHeldForMembersThatDoNotExistYet) {
  TestCluster cluster;
  const GangSpec gang = TestGang("g", 3, 2);
  cluster.Send({.nodes = {TestNode("n1", 4), TestNode("n2", 2)}, .gangs = {gang}});
  EXPECT_EQ(SlotsOf(cluster, "g"), "n1 n1 n2");
  EXPECT_EQ(cluster.gangs["g"].state, GangState::kStarted);
  EXPECT_THAT(cluster.Send({.tasks = {TestAsk("other", 1)}}), IsEmpty());
  EXPECT_THAT(cluster.Send(WithMembers(gang, 3, 2)), SizeIs(3));
  EXPECT_EQ(cluster.UsedIn("root.default"), 6000);
  EXPECT_THAT(cluster.TakeRecords("SLOT"), ElementsAre("SLOT_RESERVED n1", "SLOT_RESERVED n2", "SLOT_RESERVED n1",
                                                       "SLOT_CLAIMED n1", "SLOT_CLAIMED n2", "SLOT_CLAIMED n1"));
}

TEST(GangSlotTest, ASlotDoesNotLetItsTokenPassALimit) {
  const auto with_disk = [](const char* name, TaskSpec task) {
    task.shape = MakeShape(task.shape->request, {}, {.tokens = {{.pool = "disks", .name = name}}});
    return task;
  };
  NodeSpec node = TestNode("n1", 8);
  node.token_limits = {{"disks", 1}};
  NodeSpec lowered = node;
  lowered.token_limits = {{"disks", 0}};
  const TaskSpec other_disk = with_disk("other", TestAllocation("foreign", 1, "n1"));
  const TaskSpec same_disk = with_disk("data", TestAllocation("holder", 1, "n1"));
  const struct {
    std::vector<Batch> changes;
    bool fits;
  } cases[] = {{{}, true},
               {{{.nodes = {lowered}}}, false},
               {{{.tasks = {other_disk}}}, false},
               {{{.tasks = {same_disk, other_disk}}}, true},
               {{{.tasks = {same_disk, other_disk}}, {.releases = {"holder"}}}, false}};
  for (const auto& each : cases) {
    TestCluster cluster;
    GangSpec gang = TestGang("g", 2);
    gang.groups.front().shape = same_disk.shape;
    cluster.Send({.nodes = {node}, .gangs = {gang}});
    ASSERT_EQ(SlotsOf(cluster, "g"), "n1 n1");
    for (const Batch& change : each.changes) cluster.Send(change);
    EXPECT_THAT(cluster.Send({.tasks = {with_disk("data", MemberOf(gang, "member", 1))}}), SizeIs(each.fits ? 1 : 0));
  }
}

TEST(GangSlotTest, UnclaimedRoomTimesOutAndIsNotTakenAgain) {
  TestCluster cluster;
  const GangSpec gang = TestGang("g", 2, 2);
  cluster.Send({.nodes = {TestNode("n1", 4)}, .gangs = {gang}, .tasks = {TestAsk("other", 1)}});
  EXPECT_THAT(cluster.Pass(899 * kSecond), IsEmpty());
  EXPECT_THAT(cluster.Pass(kSecond), ElementsAre("other@n1"));
  cluster.Send({.releases = {"other"}});
  EXPECT_EQ(cluster.UsedOn("n1"), 0);
  EXPECT_THAT(cluster.Send({.tasks = {MemberOf(gang, "late", 2)}}), ElementsAre("late@n1"));
  EXPECT_EQ(SlotsOf(cluster, "g"), "n1");
}

TEST(GangSlotTest, AMemberThatDiesKeepsItsRoomButOneThatFinishesDoesNot) {
  TestCluster cluster;
  GangSpec gang = TestGang("g", 3);
  cluster.Send({.nodes = {TestNode("n1", 6)}});
  cluster.Send(WithMembers(gang, 3, 2));
  cluster.Send({.tasks = {WithPriority(0, TestAsk("f", 2)), TestAsk("h", 2)}});
  EXPECT_THAT(cluster.Send({.releases = {"g1", "g2"}}), IsEmpty());
  gang.groups.front().finished = 1;
  EXPECT_THAT(cluster.Send({.gangs = {gang}}), ElementsAre("f@n1"));
  EXPECT_THAT(cluster.Send({.tasks = {MemberOf(gang, "g2b", 2)}}), ElementsAre("g2b@n1"));
}

TEST(GangSlotTest, ABrokenGangGetsRoomAheadOfOlderWork) {
  TestCluster cluster;
  const GangSpec gang = TestGang("g", 3);
  cluster.Send({.nodes = {TestNode("n1", 4), TestNode("n2", 4), TestNode("n3", 4)}});
  cluster.Send(WithMembers(gang, 3, 4));
  cluster.Send({.tasks = {TestAsk("f", 4)}});
  NodeSpec drained = TestNode("n3", 4);
  drained.cordoned = true;
  cluster.Send({.nodes = {drained}, .releases = {"g3"}});
  EXPECT_EQ(cluster.gangs["g"].groups[0].missing, 1);
  EXPECT_THAT(cluster.Send({.tasks = {MemberOf(gang, "g4", 4)}}), IsEmpty());
  EXPECT_THAT(cluster.told["g4"], HasSubstr("1 is cordoned"));
  cluster.Pass(3600 * kSecond);
  EXPECT_THAT(cluster.Send({.nodes = {TestNode("n3", 4)}}), ElementsAre("g4@n3"));
}

TEST(GangSlotTest, LostRoomIsFoundAgainAheadOfNewWork) {
  TestCluster cluster;
  const GangSpec gang = TestGang("g", 2, 2);
  cluster.Send({.nodes = {TestNode("n1", 2), TestNode("n2", 2)}});
  cluster.Send(WithMembers(gang, 1, 2));
  cluster.TakeRecords("");
  cluster.Send({.tasks = {TestAllocation("foreign", 1, "n2"), TestAsk("new", 2)}});
  EXPECT_EQ(SlotsOf(cluster, "g"), "");
  EXPECT_THAT(cluster.Send({.nodes = {TestNode("n3", 2)}}), IsEmpty());
  EXPECT_THAT(cluster.Send({.nodes = {TestNode("n4", 2)}, .removed_nodes = {"n3"}}), IsEmpty());
  EXPECT_EQ(SlotsOf(cluster, "g"), "n4");
  EXPECT_THAT(cluster.TakeRecords("SLOT"),
              ElementsAre("SLOT_LOST n2", "SLOT_MOVED n3", "SLOT_LOST n3", "SLOT_MOVED n4"));
}

TEST(GangSlotTest, AGangWithNoMemberRunningHoldsAllOrNothing) {
  TestCluster cluster;
  cluster.Send(
      {.nodes = {TestNode("n1", 2), TestNode("n2", 2)}, .gangs = {TestGang("g", 2, 2)}, .tasks = {TestAsk("new", 2)}});
  EXPECT_THAT(cluster.Send({.removed_nodes = {"n2"}}), ElementsAre("new@n1"));
  EXPECT_EQ(cluster.gangs["g"].state, GangState::kWaiting);
}

TEST(GangSlotTest, ASlotMovesToANodeThatItsMemberAccepts) {
  TestCluster cluster;
  const GangSpec gang = TestGang("g", 1, 2);
  NodeSpec wanted = TestNode("n2", 2);
  wanted.labels = {{"disk", "ssd"}};
  cluster.Send({.nodes = {TestNode("n1", 2), wanted}, .gangs = {gang}});
  TaskSpec member = MemberOf(gang, "m", 2);
  member.shape = MakeShape(member.shape->request, {.node_selector = wanted.labels});
  EXPECT_THAT(cluster.Send({.tasks = {member}}), ElementsAre("m@n2"));
  EXPECT_EQ(cluster.UsedOn("n1"), 0);
}

TEST(GangSlotTest, AMemberLargerThanItsSlotTakesTheRoomOfSeveral) {
  TestCluster cluster;
  const GangSpec gang = TestGang("g", 2, 2);
  cluster.Send({.nodes = {TestNode("n1", 4)}, .gangs = {gang}});
  EXPECT_THAT(cluster.Send(WithMembers(gang, 1, 3)), ElementsAre("g1@n1"));
  EXPECT_EQ(cluster.UsedOn("n1"), 3000);
}

TEST(GangSlotTest, SurplusStopsAtTheMaximumAndIsCompacted) {
  TestCluster cluster;
  GangSpec gang = TestGang("g", 1, 2);
  gang.groups.front().max = 2;
  cluster.Send({.nodes = {TestNode("a", 2), TestNode("b", 8)}});
  EXPECT_THAT(cluster.Send(WithMembers(gang, 3, 2)), ElementsAre("g1@a", "g2@b"));
  EXPECT_EQ(cluster.told["g3"], "Gang g has all the 2 members of this kind that it may have.");
  cluster.Send({.releases = {"g3"}});
  cluster.TakeRecords("");
  cluster.Send({.releases = {"g1"}});
  EXPECT_THAT(cluster.TakeRecords("SLOT"), ElementsAre("SLOT_COMPACTED b"));
  EXPECT_EQ(cluster.UsedOn("a"), 0);
}

TEST(GangSlotTest, MinResourcesHoldQuotaAndSlotsThatAreRepacked) {
  TestCluster cluster(TestConfig("{name: q, resources: {max: {cpu: 8}}}"));
  GangSpec gang = TestGang("g", 1, 0, "app");
  gang.min_resources = {{"cpu", 8000}};
  cluster.Send({.nodes = {TestNode("n1", 20)}, .applications = {TestApplication("app", "q")}});
  EXPECT_THAT(cluster.Send(WithMembers(gang, 1, 1)), ElementsAre("g1@n1"));
  EXPECT_EQ(SlotsOf(cluster, "g"), "n1 n1 n1 n1 n1 n1 n1");
  EXPECT_THAT(cluster.Send({.tasks = {TestAsk("other", 1, "app"), MemberOf(gang, "e1", 3)}}), ElementsAre("e1@n1"));
  EXPECT_EQ(SlotsOf(cluster, "g"), "n1");
  EXPECT_EQ(cluster.UsedOn("n1"), 7000);
  EXPECT_THAT(cluster.Send({.tasks = {MemberOf(gang, "e2", 3)}}), ElementsAre("e2@n1"));
  EXPECT_THAT(cluster.Send({.releases = {"e2"}}), IsEmpty());
  EXPECT_THAT(cluster.Pass(900 * kSecond), ElementsAre("other@n1"));
}

TEST(GangSlotTest, SlotsForMinResourcesAreNotBoundToTheDriversNodesOrPodCount) {
  TestCluster cluster;
  GangSpec gang = TestGang("g", 1);
  gang.min_resources = {{"cpu", 4000}};
  NodeSpec on_demand{"a", {{"cpu", 1000}, {"pods", 1}}, {{"pool", "drivers"}}};
  NodeSpec spot{.name = "b", .capacity = {{"cpu", 3000}, {"pods", 1}}, .taints = {{"spot"}}};
  TaskSpec driver = MemberOf(gang, "driver", 1);
  driver.shape = MakeShape({{"cpu", 1000}, {"pods", 1}}, {.node_selector = on_demand.labels});
  EXPECT_THAT(cluster.Send({.nodes = {on_demand, spot}, .gangs = {gang}, .tasks = {driver}}), ElementsAre("driver@a"));
  EXPECT_EQ(SlotsOf(cluster, "g"), "b b b");
}

TEST(GangSlotTest, NoReplacementStartsWhileNoMemberRunsAndASlotHasNoRoom) {
  TestCluster cluster;
  const GangSpec gang = TestGang("g", 2, 2);
  cluster.Send({.nodes = {TestNode("n1", 2), TestNode("n2", 2)}, .gangs = {gang}});
  EXPECT_THAT(cluster.Send({.tasks = {MemberOf(gang, "m", 2)}, .removed_nodes = {"n2"}}), IsEmpty());
}

TEST(GangSlotTest, AFailedBindKeepsItsRoomUntilTheTimeout) {
  TestCluster cluster;
  Reconnect(cluster, 1);
  Batch batch = WithMembers(TestGang("g", 3), 3, 2);
  batch.nodes = {TestNode("n1", 6)};
  batch.tasks.push_back(TestAsk("f", 2));
  batch.tasks.back().create_time = cluster.now + 1;
  batch.snapshot_complete = true;
  cluster.Send(batch);
  cluster.Send({.confirmations = {{"g1", 1}, {"g2", 2}}});
  const Nanos start = cluster.now;
  while (cluster.now < start + 900 * kSecond) {
    ASSERT_EQ(cluster.said.placements.back().ask, "g3");
    EXPECT_THAT(cluster.Send({.failures = {{"g3", cluster.said.placements.back().attempt, "denied"}}}), IsEmpty());
    EXPECT_THAT(cluster.told["g3"], HasSubstr("denied"));
    EXPECT_EQ(cluster.gangs["g"].state, GangState::kStarted);
    cluster.Pass(100 * kSecond);
  }
  cluster.Pass(kSecond);
  EXPECT_EQ(cluster.gangs["g"].groups[0].timed_out, 1);
}

TEST(GangSlotTest, ARestartGivesStartedGangsTheirSlotsBackFirst) {
  TestCluster cluster;
  Reconnect(cluster, 1);
  GangSpec gang = TestGang("g", 3, 2, "app");
  gang.start_time = cluster.now - 800 * kSecond;
  gang.groups.front().slots = {{"n3", 1}};
  EXPECT_THAT(cluster.Send({.nodes = {TestNode("n1", 2), TestNode("n2", 2), TestNode("n3", 2)},
                            .applications = {TestApplication("app", "default")},
                            .gangs = {gang},
                            .tasks = {WithPriority(9, TestAsk("older", 3)), MemberOf(gang, "g1", 2, "n1")},
                            .snapshot_complete = true}),
              IsEmpty());
  EXPECT_EQ(SlotsOf(cluster, "g"), "n2 n3");
  EXPECT_EQ(cluster.gangs["g"].start_time, gang.start_time);
  cluster.Pass(100 * kSecond);
  cluster.Pass(kSecond);
  EXPECT_EQ(SlotsOf(cluster, "g"), "");
}

TEST(GangSlotTest, AStartThatTheShimNeverHeardOfIsUndone) {
  TestCluster cluster;
  Batch snapshot = WithMembers(TestGang("g", 2), 2, 2);
  snapshot.nodes = {TestNode("n1", 4)};
  snapshot.snapshot_complete = true;
  Reconnect(cluster, 1);
  EXPECT_THAT(cluster.Send(snapshot), SizeIs(2));
  Reconnect(cluster, 2);
  snapshot.tasks.push_back(TestAllocation("foreign", 1, "n1"));
  EXPECT_THAT(cluster.Send(snapshot), IsEmpty());
  EXPECT_EQ(cluster.gangs["g"].state, GangState::kWaiting);
}

}  // namespace

}  // namespace berth
