#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/engine/test_cluster.h"

namespace berth {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

TaskSpec Sized(int64_t cpus, int64_t gibibytes, TaskSpec task) {
  task.shape = MakeShape({{"cpu", cpus * 1000}, {"memory", gibibytes << 30}});
  return task;
}

NodeSpec Large(std::string name = "n1") {
  return {std::move(name), {{"cpu", 100'000}, {"memory", int64_t{400} << 30}}};
}

// One application in each of the queues a, b and c, named like it.
std::vector<ApplicationSpec> OnePerQueue() {
  return {TestApplication("a", "a"), TestApplication("b", "b"), TestApplication("c", "c")};
}

TEST(LimitsTest, HeadroomIsTheLeastAlongThePath) {
  TestCluster cluster(
      TestConfig("{name: a, resources: {max: {vcore: 40}}, queues: [{name: x, resources: {max: {memory: 64Gi}}}]}"));
  EXPECT_THAT(cluster.Send({.nodes = {Large()},
                            .applications = {TestApplication("x", "a.x")},
                            .tasks = {Sized(34, 50, TestAllocation("old", 0, "n1", "x")),
                                      Sized(7, 1, TestAsk("wide", 0, "x"))}}),
              IsEmpty());
  EXPECT_EQ(cluster.told["wide"], "Queue root.a is at its limit for cpu: 34 of 40 in use, this pod needs 7.");
  EXPECT_THAT(cluster.Send({.tasks = {Sized(6, 14, TestAsk("exact", 0, "x"))}}), ElementsAre("exact@n1"));
  EXPECT_THAT(cluster.Send({.releases = {"old"}}), ElementsAre("wide@n1"));
}

TEST(LimitsTest, AZeroForbidsItsResourceAlone) {
  TestCluster cluster(TestConfig("{name: a, resources: {max: {vcore: 4, memory: 0}}}"));
  EXPECT_THAT(cluster.Send({.nodes = {Large()},
                            .applications = OnePerQueue(),
                            .tasks = {Sized(1, 1, TestAsk("memory", 0, "a")), TestAsk("cpu", 1, "a")}}),
              ElementsAre("cpu@n1"));
}

TEST(LimitsTest, AGroupSharesItsLimitAndEachUserHasOne) {
  TestCluster cluster(TestConfig("{name: a}",
                                 "limits: [{limit: team, groups: [dev], maxresources: {vcore: 6}},"
                                 " {limit: each, users: ['*'], maxresources: {vcore: 4}}]"));
  EXPECT_THAT(
      cluster.Send(
          {.nodes = {Large()},
           .applications = {TestApplication("first", "a", "ann", {"dev"}),
                            TestApplication("second", "a", "bob", {"dev"}), TestApplication("third", "a", "eve")},
           .tasks = {TestAsk("ann4", 4, "first"), TestAsk("bob3", 3, "second"), TestAsk("bob2", 2, "second"),
                     TestAsk("eve5", 5, "third"), TestAsk("eve4", 4, "third")}}),
      ElementsAre("ann4@n1", "bob2@n1", "eve4@n1"));
  EXPECT_EQ(cluster.told["eve5"],
            "User eve in queue root is at its limit for cpu: 4 of 4 in use, this pod needs 5, which is more than the "
            "whole limit.");
}

TEST(LimitsTest, RemovingAnApplicationInOneStepLeaksNoUsage) {
  TestCluster cluster(TestConfig("{name: a}", "limits: [{limit: u1, users: [u1], maxresources: {vcore: 5}}]"));
  cluster.Send({.nodes = {TestNode("n1", 20)},
                .applications = {TestApplication("x", "a", "u1"), TestApplication("y", "a", "u1")},
                .tasks = {TestAsk("x1", 4, "x"), TestAsk("x2", 4, "x")}});
  cluster.Send({.removed_applications = {"x"}});
  EXPECT_EQ(cluster.UsedOn("n1") + cluster.UsedIn("root"), 0);
  EXPECT_THAT(cluster.Send({.tasks = {TestAsk("y1", 5, "y")}}), ElementsAre("y1@n1"));
}

TEST(LimitsTest, ExtraApplicationsWaitWhileARunningOneGrows) {
  TestCluster cluster(TestConfig("{name: a, maxapplications: 1}"));
  EXPECT_THAT(cluster.Send({.nodes = {Large()},
                            .applications = {TestApplication("x", "a"), TestApplication("y", "a")},
                            .tasks = {TestAsk("x1", 1, "x"), TestAsk("y1", 1, "y"), TestAsk("x2", 1, "x")}}),
              ElementsAre("x1@n1", "x2@n1"));
  EXPECT_EQ(cluster.told["y1"], "Queue root.a is at its limit of 1 running application.");
  EXPECT_THAT(cluster.Send({.releases = {"x1", "x2"}}), ElementsAre("y1@n1"));
}

TEST(LimitsTest, OnlyAsksThatFitTheQuotaTogetherCallForNodes) {
  TestCluster cluster(TestConfig("{name: a, resources: {max: {vcore: 5}}}"));
  cluster.Send(
      {.applications = OnePerQueue(), .tasks = {TestAsk("a1", 2, "a"), TestAsk("a2", 2, "a"), TestAsk("a3", 2, "a")}});
  EXPECT_EQ(cluster.told["a2"], "The cluster has no nodes.");
  EXPECT_EQ(cluster.told["a3"],
            "Queue root.a is at its limit for cpu: 0 of 5 in use and 4 due to pods ahead, this pod needs 2.");
  cluster.Send({.releases = {"a1"}});
  cluster.Pass(kSecond);
  EXPECT_EQ(cluster.told["a3"], "The cluster has no nodes.");
}

TEST(QueueOrderTest, TheLowestShareOfItsGuaranteeGoesFirst) {
  TestCluster cluster(TestConfig(
      "{name: a, resources: {guaranteed: {vcore: 20}}}, {name: b, resources: {guaranteed: {vcore: 40}}}, {name: c}"));
  EXPECT_THAT(cluster.Send({.nodes = {TestNode("n1", 100)},
                            .applications = OnePerQueue(),
                            .tasks = {TestAllocation("a0", 10, "n1", "a"), TestAllocation("b0", 12, "n1", "b"),
                                      TestAllocation("c0", 35, "n1", "c"), TestAsk("a1", 1, "a"), TestAsk("b1", 1, "b"),
                                      TestAsk("c1", 1, "c")}}),
              ElementsAre("b1@n1", "c1@n1", "a1@n1"));
}

TEST(QueueOrderTest, OffsetsAndFencesShapePriorities) {
  TestCluster cluster(
      TestConfig("{name: a, properties: {priority.offset: 100}},"
                 "{name: b, properties: {priority.offset: 50, priority.policy: fence}}, {name: c}"));
  EXPECT_THAT(cluster.Send({.nodes = {Large()},
                            .applications = OnePerQueue(),
                            .tasks = {WithPriority(5, TestAsk("a1", 1, "a")), WithPriority(9000, TestAsk("b1", 1, "b")),
                                      WithPriority(70, TestAsk("c1", 1, "c"))}}),
              ElementsAre("a1@n1", "c1@n1", "b1@n1"));
}

TEST(ApplicationOrderTest, FollowsTheLeafsPolicy) {
  const std::string fair = "properties: {application.sort.policy: fair}";
  const struct {
    std::string settings;
    int32_t priority_of_q;
    const char* first;
  } cases[] = {
      {"", 7, "q1@n1"},
      {"properties: {application.sort.priority: disabled}", 7, "p1@n1"},
      {fair + ", resources: {guaranteed: {vcore: 10, memory: 100Gi}}", 0, "q1@n1"},
      {fair, 0, "p1@n1"},
  };
  for (const auto& c : cases) {
    TestCluster cluster(TestConfig("{name: a, " + c.settings + "}"));
    cluster.Send({.applications = {TestApplication("p", "a")}});
    cluster.Pass(kSecond);
    EXPECT_EQ(cluster
                  .Send({.nodes = {Large()},
                         .applications = {TestApplication("q", "a")},
                         .tasks = {Sized(6, 10, TestAllocation("p0", 0, "n1", "p")),
                                   Sized(2, 50, TestAllocation("q0", 0, "n1", "q")), TestAsk("p1", 1, "p"),
                                   WithPriority(c.priority_of_q, TestAsk("q1", 1, "q"))}})
                  .at(0),
              c.first)
        << c.settings;
  }
}

TEST(NodeOrderTest, FollowsThePolicyAndWeights) {
  const std::pair<std::string, const char*> cases[] = {
      {"type: fair", "a1@n2"}, {"type: binpacking", "a1@n1"}, {"resourceweights: {vcore: 1, memory: 4}", "a1@n1"}};
  for (const auto& [policy, want] : cases) {
    TestCluster cluster(TestConfig("{name: a}"));
    cluster.Send(
        {.nodes = {Large("n1"), Large("n2")},
         .applications = OnePerQueue(),
         .tasks = {Sized(75, 100, TestAllocation("f1", 0, "n1")), Sized(25, 200, TestAllocation("f2", 0, "n2"))}});
    cluster.Configure(TestConfig("{name: a}", "", "nodesortpolicy: {" + policy + "}"));
    EXPECT_THAT(cluster.Send({.tasks = {TestAsk("a1", 1, "a")}}), ElementsAre(want)) << policy;
  }
}

}  // namespace
}  // namespace berth
