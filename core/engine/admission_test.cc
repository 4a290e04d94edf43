#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/engine/test_cluster.h"

namespace berth {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// The queue that the application gets, or what its ask is told.
std::string Outcome(const std::string& config, ApplicationSpec application) {
  TestCluster cluster(config);
  application.id = "app";
  cluster.Send({.applications = {application}, .tasks = {TestAsk("a", 1, "app")}});
  return cluster.QueueOf("app").empty() ? cluster.told["a"] : cluster.QueueOf("app");
}

TEST(PlacementRulesTest, RunInOrder) {
  const std::string queues = "{name: people, parent: true}, {name: etl}, {name: rooted}";
  const std::string by_user = "{name: provided}, {name: user, create: true, parent: {name: fixed, value: people}}";
  const std::string not_bots = "{name: fixed, value: etl, filter: {type: Deny, users: ['^bot-.*']}}";
  const struct {
    std::string rules;
    ApplicationSpec application;
    const char* want;
  } cases[] = {
      {by_user, {.user = "Ann.Lee", .queue = "root.nope"}, "root.people.ann_dot_lee"},
      {by_user, {.user = "ann", .queue = "ETL"}, "root.etl"},
      {by_user, {.user = "ann", .queue = "root.people"}, "root.people.ann"},
      {by_user, {.user = "ann", .queue = "bad name"}, "Queue root.bad name cannot exist"},
      {by_user, {.user = "ann", .queue = "root.@recovery@"}, "cannot exist"},
      {"{name: provided}", {.queue = "root.people"}, "Queue root.people is a parent"},
      {"{name: provided}", {.queue = "root.nope"}, "Queue root.nope does not exist."},
      {"{name: provided}", {}, "No placement rule gives it a queue."},
      {"{name: provided, create: true}", {.queue = "root.etl.below"}, "cannot exist"},
      {"{name: provided, create: true}", {.queue = "root.new.deep"}, "root.new.deep"},
      {"{name: fixed, value: rooted}", {}, "root.rooted"},
      {"{name: tag, value: Team, create: true}", {.tags = {{"TEAM", "a.b"}}}, "root.a_dot_b"},
      {"{name: tag, value: namespace, create: true, parent: {name: tag, value: namespace.parentqueue}}",
       {.scope = "ml", .tags = {{"namespace.parentqueue", "root.people"}}},
       "root.people.ml"},
      {"{name: user, parent: {name: provided}}, {name: fixed, value: etl}", {.queue = "etl"}, "cannot exist"},
      {not_bots, {.user = "ann"}, "root.etl"},
      {not_bots, {.user = "bot-7"}, "No placement rule"},
      {"{name: fixed, value: etl, filter: {groups: [dev, ops]}}", {.groups = {"x", "ops"}}, "root.etl"},
      {"{name: fixed, value: etl}", {.recorded_queue = "root.rooted"}, "root.rooted"},
      {"{name: fixed, value: etl}", {.recorded_queue = "root.gone"}, "root.etl"},
  };
  for (const auto& c : cases) {
    EXPECT_THAT(Outcome(TestConfig(queues, "", "placementrules: [" + c.rules + "]"), c.application), HasSubstr(c.want))
        << "case " << &c - cases;
  }
}

TEST(PlacementRulesTest, AclsOfAncestorsAdmitAndRootDefaultIsTheLastResort) {
  const auto config = [](const std::string& more) {
    return "partitions: [{name: default, queues: [{name: root, adminacl: admin, queues: [{name: ml, submitacl: 'mira "
           "ml'}" +
           more + "]}]}]";
  };
  EXPECT_EQ(Outcome(config(""), TestApplication("", "ml", "mira")), "root.ml");
  EXPECT_EQ(Outcome(config(""), TestApplication("", "ml", "tom", {"ml"})), "root.ml");
  EXPECT_EQ(Outcome(config(""), TestApplication("", "ml", "admin")), "root.ml");
  EXPECT_EQ(Outcome(config(""), TestApplication("", "ml", "tom")), "User tom may not submit to queue root.ml.");
  EXPECT_THAT(Outcome(config(""), {.user = "tom", .recorded_queue = "root.ml"}), HasSubstr("No placement rule"));
  EXPECT_EQ(Outcome(config(", {name: default, submitacl: '*'}"), TestApplication("", "ml", "tom")), "root.default");
}

TEST(ReloadTest, RunningWorkWithoutAQueueCountsInRecoveryUntilThatIsMended) {
  TestCluster cluster(TestConfig("{name: other}"));
  EXPECT_THAT(cluster.Send({.nodes = {TestNode("n1", 8)},
                            .applications = {TestApplication("x", "etl")},
                            .tasks = {TestAllocation("x1", 3, "n1", "x"), TestAsk("x2", 1, "x")}}),
              IsEmpty());
  EXPECT_EQ(cluster.UsedIn("root.@recovery@"), 3000);
  EXPECT_THAT(cluster.Configure(TestConfig("{name: etl}")), ElementsAre("x2@n1"));
  EXPECT_EQ(cluster.UsedIn("root.etl"), 4000);
  EXPECT_EQ(cluster.partition.state().queues.size(), 2);
}

TEST(ReloadTest, ARemovedQueueDrains) {
  TestCluster cluster(TestConfig("{name: etl, resources: {max: {vcore: 2}}}"));
  cluster.Send(
      {.nodes = {TestNode("n1", 8)}, .applications = {TestApplication("x", "etl")}, .tasks = {TestAsk("x1", 1, "x")}});
  cluster.Configure(TestConfig("{name: other}"));
  EXPECT_THAT(cluster.Send({.applications = {TestApplication("y", "etl")},
                            .tasks = {TestAsk("y1", 1, "y"), TestAsk("x2", 1, "x"), TestAsk("x3", 1, "x")}}),
              ElementsAre("x2@n1"));
  EXPECT_THAT(cluster.told["y1"], HasSubstr("root.etl has been removed"));
  cluster.Send({.removed_applications = {"x"}});
  EXPECT_FALSE(cluster.partition.state().queues.Find("root.etl"));
}

TEST(ReloadTest, WithoutAValidConfigurationNothingIsPlacedOrStopped) {
  TestCluster cluster;
  cluster.Send({.nodes = {TestNode("n1", 2)}, .tasks = {TestAsk("low", 1)}});
  cluster.partition.Configure(nullptr, "line 3: oops", cluster.now);
  EXPECT_THAT(cluster.Send({.tasks = {TestAsk("a", 1), WithPriority(9, TestAsk("high", 2))}}), IsEmpty());
  EXPECT_THAT(cluster.TakeVictims(), IsEmpty());
  EXPECT_THAT(cluster.told["a"], HasSubstr("line 3: oops"));
}

TEST(DynamicQueueTest, CopiesTheTemplateAndTakesItsApplicationsQuota) {
  TestCluster cluster(TestConfig("", "childtemplate: {resources: {max: {vcore: 1}}}",
                                 "placementrules: [{name: provided, create: true}]"));
  ApplicationSpec application = TestApplication("x", "team.ml");
  EXPECT_THAT(cluster.Send({.nodes = {TestNode("n1", 8)},
                            .applications = {application},
                            .tasks = {TestAsk("a", 1, "x"), TestAsk("b", 1, "x"), TestAsk("c", 1, "x")}}),
              ElementsAre("a@n1"));
  application.queue_quota = {.max = {{"cpu", 2000}}};
  EXPECT_THAT(cluster.Send({.applications = {application}}), ElementsAre("b@n1"));
  application.queue_quota = QueueQuota{};
  EXPECT_THAT(cluster.Send({.applications = {application}, .releases = {"a"}}), IsEmpty());
}

std::vector<std::string> StagesOf(const Life& life) {
  std::vector<std::string> names;
  for (const Life::Change& change : life.changes) names.emplace_back(NameOf(change.stage));
  return names;
}

TEST(LifeTest, GoesThroughTheStagesAndStaysVisibleForAWhile) {
  TestCluster cluster("", {.finished_age = 100 * kSecond});
  const State& state = cluster.partition.state();
  cluster.Send({.nodes = {TestNode("n1", 8)}, .applications = {{"x", "etl"}}, .tasks = {TestAsk("a", 3, "x")}});
  cluster.Send({.releases = {"a"}});
  cluster.Pass(29 * kSecond);
  cluster.Send({.tasks = {TestAsk("b", 1, "x")}});
  cluster.Send({.releases = {"b"}});
  cluster.Pass(29 * kSecond);
  EXPECT_THAT(state.finished, IsEmpty());
  cluster.Pass(kSecond);
  ASSERT_EQ(state.finished.size(), 1);
  EXPECT_THAT(StagesOf(state.finished[0].life),
              ElementsAre("New", "Accepted", "Running", "Completing", "Running", "Completing", "Completed"));
  EXPECT_EQ(state.finished[0].life.most_used, (NamedAmounts{{"cpu", 3000}}));
  EXPECT_FALSE(state.queues.Find("root.etl"));

  EXPECT_THAT(cluster.Send({.tasks = {TestAsk("c", 1, "x")}}), ElementsAre("c@n1"));
  cluster.Pass(100 * kSecond);
  EXPECT_THAT(state.finished, IsEmpty());
}

TEST(LifeTest, KeepsOnlyTheNewestFinished) {
  TestCluster cluster("", {.finished_count = 2});
  for (const char* id : {"x", "y", "z"}) {
    cluster.Send({.applications = {{id, "etl"}}, .tasks = {TestAsk("a", 1, id)}, .removed_applications = {id}});
  }
  ASSERT_EQ(cluster.partition.state().finished.size(), 2);
  EXPECT_EQ(cluster.partition.state().finished[0].spec.id, "y");
}

std::string CreatesOnRequest(const std::string& queues) {
  return TestConfig(queues, "", "placementrules: [{name: provided, create: true}]");
}

TEST(DynamicQueueTest, TakesThePlaceOfADrainedQueueForThoseWhoWaited) {
  TestCluster cluster(CreatesOnRequest("{name: a}, {name: z}"));
  cluster.Send({.nodes = {TestNode("n1", 8)}, .applications = {TestApplication("old", "a")}});
  cluster.Configure(CreatesOnRequest("{name: z}"));
  ApplicationSpec waiting = TestApplication("new", "a");
  waiting.queue_quota = QueueQuota{.max = {{"cpu", 2000}}};
  cluster.Send({.applications = {waiting}, .tasks = {TestAsk("p", 2, "new"), TestAsk("q", 2, "new")}});
  EXPECT_THAT(cluster.Send({.removed_applications = {"old"}}), IsEmpty());
  EXPECT_THAT(cluster.Pass(kSecond), ElementsAre("p@n1"));
}

TEST(RecordedQueueTest, IsMadeAgainWhateverTheLabelSaysNow) {
  ApplicationSpec application = TestApplication("app", "edited");
  application.recorded_queue = "root.a";
  EXPECT_EQ(Outcome(CreatesOnRequest("{name: z}"), application), "root.a");
  EXPECT_EQ(Outcome("", application), "root.default");
}

TEST(RecordedQueueTest, DoesNotTakeTheQuotaOfAnotherNamespace) {
  TestCluster cluster;
  const ApplicationSpec guest{
      .id = "guest", .scope = "poor", .recorded_queue = "root.rich", .queue_quota = QueueQuota{.max = {{"cpu", 1000}}}};
  cluster.Send({.nodes = {TestNode("n1", 8)}, .applications = {{"owner", "rich"}, guest}});
  EXPECT_EQ(cluster.QueueOf("guest"), "root.rich");
  EXPECT_THAT(cluster.Send({.tasks = {TestAsk("p", 4, "owner")}}), ElementsAre("p@n1"));
}

TEST(ReloadTest, GovernsTheApplicationsOfAnInterruptedSnapshot) {
  TestCluster cluster;
  Batch batch{
      .nodes = {TestNode("n1", 8)}, .applications = {TestApplication("x", "a")}, .tasks = {TestAsk("p", 8, "x")}};
  ASSERT_TRUE(cluster.partition.Open({.epoch = 1}).ok());
  cluster.Send(batch);
  ASSERT_TRUE(cluster.partition.Open({.epoch = 1}).ok());
  cluster.Configure(TestConfig("{name: a, resources: {max: {vcore: 1}}}"));
  batch.snapshot_complete = true;
  EXPECT_THAT(cluster.Send(batch), IsEmpty());
  EXPECT_EQ(cluster.QueueOf("x"), "root.a");
}

}  // namespace
}  // namespace berth
