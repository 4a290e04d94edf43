#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/engine/test_gangs.h"

namespace berth {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr int64_t kGiB = int64_t{1} << 30;

NamedAmounts Size(int64_t cpus, int64_t gibs) { return {{"cpu", cpus * 1000}, {"memory", gibs * kGiB}}; }

NodeSpec Machine(const char* name, int64_t cpus, int64_t gibs, const char* zone = "z", const char* tier = "") {
  return {.name = name, .capacity = Size(cpus, gibs), .labels = {{"zone", zone}, {"tier", tier}}};
}

GangSpec Job(const std::string& id, uint32_t executors, Packing packing) {
  return {
      .id = id,
      .groups = {{.name = "driver", .min = 1}, {.name = "executor", .min = executors, .shape = MakeShape(Size(2, 4))}},
      .packing = packing,
      .zone_keys = {"zone"}};
}

TaskSpec Sized(TaskSpec task, int64_t cpus, int64_t gibs) {
  task.shape = MakeShape(Size(cpus, gibs));
  return task;
}

// The driver's node and then the executors', or "waits".
std::string Submit(TestCluster& cluster, const GangSpec& job) {
  if (cluster.Send({.gangs = {job}, .tasks = {Sized(MemberOf(job, job.id, 0, "", "driver"), 1, 2)}}).empty())
    return "waits";
  return cluster.said.placements.back().node + ": " + SlotsOf(cluster, job.id);
}

std::string Submit(const Batch& scene, const GangSpec& job) {
  TestCluster cluster;
  cluster.Send(scene);
  return Submit(cluster, job);
}

TEST(GangPackingTest, EachPackerFillsNodesInItsOwnWay) {
  const Batch scene{.nodes = {Machine("a", 4, 8), Machine("b", 8, 16), Machine("c", 16, 32)}};
  const struct {
    uint32_t executors;
    const char *tight, *even, *least_fragmented;
  } cases[] = {
      {4, "a: a b b b", "a: a b b c", "a: b b b b"},
      {5, "a: a b b b b", "a: a b b c c", "a: a b b b b"},
      {6, "a: a b b b b c", "a: a b b b c c", "a: c c c c c c"},
      {10, "a: a b b b b c c c c c", "a: a b b b b c c c c c", "a: b b c c c c c c c c"},
      {14, "waits", "waits", "waits"},
  };
  for (const auto& each : cases) {
    EXPECT_EQ(Submit(scene, Job("j", each.executors, Packing::kTight)), each.tight);
    EXPECT_EQ(Submit(scene, Job("j", each.executors, Packing::kEven)), each.even);
    EXPECT_EQ(Submit(scene, Job("j", each.executors, Packing::kLeastFragmented)), each.least_fragmented);
  }
}

TEST(GangPackingTest, TheDriverMovesOnUntilItsExecutorsFit) {
  const Batch scene{.nodes = {Machine("p", 4, 8), Machine("q", 5, 10)}};
  EXPECT_EQ(Submit(scene, Job("j", 4, Packing::kTight)), "q: p p q q");
  EXPECT_EQ(Submit(scene, Job("j", 4, Packing::kEven)), "q: p p q q");
}

TEST(GangPackingTest, TheFullestZoneWins) {
  const Batch scene{.nodes = {Machine("x", 8, 16, "z1"), Machine("y", 16, 32, "z2")},
                    .applications = {TestApplication("other", "default")},
                    .tasks = {Sized(TestAllocation("used", 0, "y", "other"), 2, 4)}};
  const auto in_one_zone = [](GangSpec job, bool preferred = false) {
    job.domain = {{"zone"}, preferred};
    return job;
  };
  EXPECT_EQ(Submit(scene, in_one_zone(Job("j", 2, Packing::kTight))), "x: x x");
  EXPECT_EQ(Submit(scene, in_one_zone(Job("j", 2, Packing::kLeastFragmented))), "x: x x");
  EXPECT_EQ(Submit(scene, in_one_zone(Job("j", 8, Packing::kTight))), "waits");
  EXPECT_EQ(Submit(scene, in_one_zone(Job("j", 8, Packing::kTight), true)), "x: x x x y y y y y");
}

TEST(GangPackingTest, NodesGoByRankingThenZoneThenFreeRoom) {
  for (const bool ranked : {false, true}) {
    TestCluster cluster;
    cluster.Send({.nodes = {Machine("m", 2, 16, "z1", "silver"), Machine("n", 8, 8, "z1"), Machine("o", 1, 4, "z2"),
                            Machine("p", 4, 32, "z2", "gold")}});
    GangSpec gang = TestGang("g", 4);
    gang.packing = Packing::kEven;
    gang.zone_keys = {"old-zone", "zone"};
    gang.groups.front().ranking_key = ranked ? "tier" : "";
    gang.groups.front().ranking_values = {"gold", "silver"};
    gang.groups.insert(gang.groups.begin(), {.name = "driver", .min = 1, .shape = MakeShape({})});
    EXPECT_EQ(cluster.Send(WithMembers(gang, 4, 1)), ranked
                                                         ? std::vector<std::string>({"g1@p", "g2@m", "g3@n", "g4@o"})
                                                         : std::vector<std::string>({"g1@n", "g2@m", "g3@o", "g4@p"}));
  }
}

TEST(GangPackingTest, SurplusFollowsThePacking) {
  TestCluster cluster;
  cluster.Send({.nodes = {Machine("a", 4, 8), Machine("c", 16, 32), Machine("b", 8, 16)}});
  const GangSpec job = Job("j", 1, Packing::kTight);
  Submit(cluster, job);
  Batch executors;
  for (const char* id : {"e1", "e2", "e3"})
    executors.tasks.push_back(Sized(MemberOf(job, id, 0, "", "executor"), 2, 4));
  EXPECT_THAT(cluster.Send(executors), ElementsAre("e1@a", "e2@b", "e3@b"));
}

TEST(GangLineTest, OneThatCanNeverFitStopsBlamingAGangThatHasStarted) {
  TestCluster cluster("", {.gang_hold_after = kNever});
  cluster.Send({.nodes = {TestNode("n1", 4)}, .tasks = {TestAsk("busy", 2)}});
  for (GangSpec gang : {TestGang("older", 2, 2), TestGang("huge", 9, 2)}) {
    gang.line = "line";
    gang.create_time = cluster.now;
    cluster.Send(WithMembers(gang, 1, 2));
    cluster.Pass(kSecond);
  }
  EXPECT_THAT(cluster.told["huge1"], HasSubstr("Gang older is ahead"));
  EXPECT_THAT(cluster.Send({.releases = {"busy"}}), ElementsAre("older1@n1"));
  cluster.Pass(kSecond);
  EXPECT_THAT(cluster.told["huge1"], HasSubstr("Only 0 of the 9"));
}

TEST(GangLineTest, AnOlderGangThatDoesNotFitHoldsUpItsLine) {
  const struct {
    uint32_t older_executors;
    Nanos delay;
    const char* line;
    bool starts;
  } cases[] = {{3, 0, "line", false}, {3, 300 * kSecond, "line", true}, {3, 0, "other", true}, {4, 0, "line", true}};
  for (const auto& each : cases) {
    TestCluster cluster("", {.gang_hold_after = kNever});
    cluster.Send({.nodes = {Machine("n", 8, 16)}, .tasks = {Sized(TestAsk("busy", 0), 2, 4)}});
    GangSpec older = Job("d1", each.older_executors, Packing::kTight);
    older.line = each.line;
    older.line_delay = each.delay;
    ASSERT_EQ(Submit(cluster, older), "waits");
    EXPECT_EQ(cluster.gangs["d1"].exceeds_capacity, each.older_executors == 4);
    cluster.Pass(60 * kSecond);
    GangSpec newer = Job("d2", 1, Packing::kTight);
    newer.line = "line";
    EXPECT_EQ(Submit(cluster, newer), each.starts ? "n: n" : "waits");
    if (each.starts) continue;
    EXPECT_THAT(cluster.told["d2"], HasSubstr("Gang d1 is ahead"));
    EXPECT_TRUE(cluster.gangs["d2"].needs_nodes);
    EXPECT_THAT(cluster.Send({.releases = {"busy"}}), ElementsAre("d1@n"));
    cluster.Pass(kSecond);
    EXPECT_THAT(cluster.told["d2"], HasSubstr("Only 1 of the 2"));
  }
}

}  // namespace

}  // namespace berth
