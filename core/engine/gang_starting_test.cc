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

TaskSpec Related(TaskSpec task, Relations relations) {
  task.labels = {{"job", "g"}};
  task.shape = MakeShape(task.shape->request, {}, std::move(relations));
  return task;
}

AffinityTerm Siblings(const char* key) {
  return {{.labels = std::vector<Requirement>{{"job", Operator::kIn, {"g"}}}}, key};
}

NodeSpec InZone(const char* name, int64_t cpus, const char* zone) {
  NodeSpec node = TestNode(name, cpus);
  node.labels = {{"zone", zone}, {"host", name}};
  return node;
}

TEST(GangStartTest, NoMemberStartsUntilAllExistAndFit) {
  TestCluster cluster;
  const GangSpec gang = TestGang("g", 4);
  cluster.Send({.nodes = {TestNode("n1", 8)}, .tasks = {TestAllocation("f", 2, "n1")}});
  EXPECT_THAT(cluster.Send(WithMembers(gang, 3, 2)), IsEmpty());
  EXPECT_EQ(cluster.told["g1"], "Gang g has 3 of the 4 members that it needs to start.");
  EXPECT_THAT(cluster.Send({.tasks = {MemberOf(gang, "g4", 2)}}), IsEmpty());
  EXPECT_EQ(cluster.told["g1"],
            "Only 3 of the 4 members of gang g fit together. For the next, 0 of 1 nodes fit: 1 lacks cpu (needs 2, "
            "none is free).");
  EXPECT_TRUE(cluster.gangs["g"].needs_nodes);
  EXPECT_TRUE(cluster.gangs["g"].exceeds_capacity);
  EXPECT_EQ(cluster.UsedOn("n1"), 2000);
  EXPECT_THAT(cluster.Send({.releases = {"f"}}), SizeIs(4));
  EXPECT_EQ(cluster.UsedIn("root.default"), 8000);
  EXPECT_EQ(cluster.gangs["g"].state, GangState::kRunning);
  EXPECT_EQ(cluster.said.placements.back().gang_start_time, cluster.now);
  EXPECT_THAT(cluster.TakeRecords("GANG"), ElementsAre("GANG_DEMAND", "GANG_STARTED", "GANG_DEMAND"));
}

TEST(GangStartTest, AMemberWaitsForItsGangToBeDeclared) {
  TestCluster cluster;
  const GangSpec gang = TestGang("g", 1);
  EXPECT_THAT(cluster.Send({.nodes = {TestNode("n1", 8)},
                            .tasks = {MemberOf(gang, "a", 1), MemberOf(gang, "b", 1, "", "other")}}),
              IsEmpty());
  EXPECT_THAT(cluster.told["a"], HasSubstr("has not been declared"));
  EXPECT_THAT(cluster.Send({.gangs = {gang}}), ElementsAre("a@n1"));
  EXPECT_THAT(cluster.told["b"], HasSubstr("has not been declared"));
}

TEST(GangStartTest, TwoGangsNeverEachHoldAPart) {
  TestCluster cluster;
  const GangSpec a = TestGang("a", 3);
  const GangSpec b = TestGang("b", 3);
  cluster.Send({.nodes = {TestNode("n1", 4)}, .gangs = {a, b}});
  for (const char* number : {"1", "2"}) {
    EXPECT_THAT(
        cluster.Send({.tasks = {MemberOf(a, std::string("a") + number, 1), MemberOf(b, std::string("b") + number, 1)}}),
        IsEmpty());
  }
  EXPECT_THAT(cluster.Send({.tasks = {MemberOf(b, "b3", 1), MemberOf(a, "a3", 1)}}),
              ElementsAre("a1@n1", "a2@n1", "a3@n1"));
  EXPECT_THAT(cluster.Send({.releases = {"a1", "a2", "a3"}, .removed_gangs = {"a"}}), SizeIs(3));
}

TEST(GangStartTest, AnImpossibleJobBlocksNobody) {
  TestCluster cluster;
  cluster.Send({.nodes = {TestNode("n1", 6), TestNode("n2", 6)}});
  cluster.Send(WithMembers(TestGang("g", 3), 3, 4));
  cluster.Pass(3600 * kSecond);
  EXPECT_THAT(cluster.Send({.tasks = {TestAsk("big", 7), TestAsk("s", 5)}}), ElementsAre("s@n1"));
  EXPECT_THAT(cluster.told["g1"], HasSubstr("Only 2 of the 3"));
  EXPECT_THAT(cluster.told["g1"], HasSubstr("even on an empty cluster"));
  EXPECT_THAT(cluster.Send({.nodes = {TestNode("n3", 8)}}), SizeIs(3));
}

TEST(GangStartTest, DriversDoNotCrowdOutTheirExecutors) {
  TestCluster cluster(TestConfig("{name: q, resources: {max: {cpu: 5}}}"));
  Batch batch{.nodes = {TestNode("n1", 20)}};
  for (const char* id : {"a", "b", "c", "d", "e"}) {
    batch.applications.push_back(TestApplication(id, "q"));
    GangSpec& gang = batch.gangs.emplace_back(TestGang(id, 2, 2, id));
    gang.groups.push_back({.name = "driver", .min = 1});
    batch.tasks.push_back(MemberOf(gang, id, 1, "", "driver"));
  }
  std::vector<std::string> started = cluster.Send(batch);
  EXPECT_EQ(cluster.told["b"],
            "Only 0 of the 3 members of gang b fit together. Queue root.q is at its limit for cpu: 5 of 5 in use, the "
            "gang needs 5.");
  EXPECT_FALSE(cluster.gangs["b"].needs_nodes);
  for (const GangSpec& gang : batch.gangs) {
    ASSERT_THAT(started, ElementsAre(gang.id + "@n1"));
    EXPECT_EQ(cluster.UsedIn("root.q"), 5000);
    EXPECT_THAT(cluster.Pass(60 * kSecond), IsEmpty());
    EXPECT_THAT(cluster.Send({.tasks = {MemberOf(gang, gang.id + "1", 2), MemberOf(gang, gang.id + "2", 2)}}),
                SizeIs(2));
    EXPECT_EQ(cluster.UsedIn("root.q"), 5000);
    started = cluster.Send({.removed_applications = {gang.id}});
  }
  EXPECT_EQ(cluster.partition.state().tasks.size() + cluster.partition.state().gangs.size(), 0);
}

TEST(GangStartTest, MembersOfSeveralSizesArePackedTightlyWhereSpreadingFails) {
  TestCluster cluster;
  const GangSpec gang = TestGang("g", 5);
  Batch batch = WithMembers(gang, 2, 3);
  for (const char* id : {"x", "y", "z"}) batch.tasks.push_back(MemberOf(gang, id, 2));
  batch.nodes = {TestNode("n1", 6), TestNode("n2", 6)};
  EXPECT_THAT(cluster.Send(batch), UnorderedElementsAre("g1@n1", "g2@n1", "x@n2", "y@n2", "z@n2"));
}

TEST(GangStartTest, AntiAffinityHoldsAmongMembers) {
  TestCluster cluster;
  Batch batch = WithMembers(TestGang("g", 3), 3, 1);
  for (TaskSpec& task : batch.tasks) task = Related(task, {.anti_affinity = {Siblings("host")}});
  batch.nodes = {InZone("n1", 8, "a"), InZone("n2", 8, "a")};
  EXPECT_THAT(cluster.Send(batch), IsEmpty());
  EXPECT_THAT(cluster.told["g1"], HasSubstr("2 would break the pod anti-affinity over host. It would not fit even"));
  EXPECT_THAT(cluster.Send({.nodes = {InZone("n3", 1, "a")}}), UnorderedElementsAre("g1@n1", "g2@n2", "g3@n3"));
}

TEST(GangStartTest, MembersWithAffinityForEachOtherFindAZoneThatHoldsThemAll) {
  TestCluster cluster;
  Batch batch = WithMembers(TestGang("g", 3), 3, 1);
  for (TaskSpec& task : batch.tasks) task = Related(task, {.affinity = {Siblings("zone")}});
  batch.nodes = {InZone("n1", 2, "a"), InZone("n2", 3, "b")};
  EXPECT_THAT(cluster.Send(batch), ElementsAre("g1@n2", "g2@n2", "g3@n2"));
}

TEST(GangStartTest, ASlotSatisfiesAffinityOnlyWithinItsGang) {
  TestCluster cluster;
  GangSpec gang = TestGang("g", 2);
  const TaskSpec member = Related(MemberOf(gang, "m", 1), {.affinity = {Siblings("zone")}});
  gang.groups.front().shape = member.shape;
  gang.groups.front().labels = member.labels;
  cluster.Send({.nodes = {InZone("n1", 8, "a")}, .gangs = {gang}});
  TaskSpec outsider = Related(TestAsk("o", 1), {.affinity = {Siblings("zone")}});
  outsider.labels = {};
  EXPECT_THAT(cluster.Send({.tasks = {outsider}}), IsEmpty());
  EXPECT_THAT(cluster.Send({.tasks = {member}}), ElementsAre("m@n1", "o@n1"));
}

TEST(GangStartTest, TakesTheTightestDomainAndKeepsSurplusThere) {
  TestCluster cluster;
  GangSpec gang = TestGang("g", 3);
  gang.domain.keys = {"zone"};
  cluster.Send(
      {.nodes = {InZone("a", 2, "small"), InZone("b1", 2, "tight"), InZone("b2", 2, "tight"), InZone("c", 9, "wide")}});
  EXPECT_THAT(cluster.Send(WithMembers(gang, 5, 1)), ElementsAre("g1@b1", "g2@b2", "g3@b1", "g4@b2"));
  EXPECT_EQ(cluster.gangs["g"].domain, "tight");
  EXPECT_THAT(cluster.told["g5"], HasSubstr("2 do not suit its gang's domain zone=tight"));
}

TEST(GangStartTest, OnlyAPreferredDomainGivesWay) {
  TestCluster cluster;
  GangSpec gang = TestGang("g", 3);
  gang.domain.keys = {"zone"};
  cluster.Send({.nodes = {InZone("n1", 2, "a"), InZone("n2", 2, "b")}});
  EXPECT_THAT(cluster.Send(WithMembers(gang, 3, 1)), IsEmpty());
  EXPECT_EQ(
      cluster.told["g1"],
      "Only 2 of the 3 members of gang g fit together within one zone. It would not fit even on an empty cluster.");
  gang.domain.preferred = true;
  EXPECT_THAT(cluster.Send({.gangs = {gang}}), SizeIs(3));
}

TEST(GangStartTest, ATimeoutDissolvesOrFailsIt) {
  for (const bool fails : {false, true}) {
    TestCluster cluster;
    GangSpec gang = TestGang("g", 3);
    gang.wait_timeout = 60 * kSecond;
    gang.fails_on_timeout = fails;
    cluster.Send({.nodes = {TestNode("n1", 2)}});
    cluster.Send(WithMembers(gang, 3, 1));
    EXPECT_THAT(cluster.Pass(59 * kSecond), IsEmpty());
    cluster.TakeRecords("");
    EXPECT_THAT(cluster.Pass(kSecond), SizeIs(fails ? 0 : 2));
    EXPECT_EQ(cluster.gangs["g"].state, fails ? GangState::kFailed : GangState::kDissolved);
    EXPECT_EQ(cluster.TakeRecords("APP_").front(), fails ? "APP_FAILING" : "APP_RESUMING");
    EXPECT_THAT(cluster.Send({.nodes = {TestNode("n2", 9)}}), SizeIs(fails ? 0 : 1));
    if (!fails) continue;
    EXPECT_THAT(cluster.told["g1"], HasSubstr("has failed"));
    cluster.Send({.releases = {"g1", "g2", "g3"}});
    cluster.Pass(60 * kSecond);
    EXPECT_EQ(cluster.partition.state().finished.at(0).life.stage, Stage::kFailed);
  }
}

TEST(GangStartTest, WaitingForQuotaDoesNotTimeOut) {
  TestCluster cluster(TestConfig("{name: q, resources: {max: {cpu: 4}}}"));
  GangSpec gang = TestGang("g", 2, 0, "app");
  gang.wait_timeout = 60 * kSecond;
  cluster.Send(
      {.nodes = {TestNode("n1", 9)}, .applications = {TestApplication("app", "q")}, .tasks = {TestAsk("a", 4, "app")}});
  cluster.Send(WithMembers(gang, 2, 1));
  cluster.Pass(100 * kSecond);
  EXPECT_EQ(cluster.gangs["g"].state, GangState::kWaiting);
  EXPECT_THAT(cluster.Send({.releases = {"a"}}), SizeIs(2));
}

}  // namespace

}  // namespace berth
