#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/engine/test_cluster.h"

namespace berth {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;

TEST(PlacingTest, SpreadsOrPacks) {
  const Batch batch{.nodes = {TestNode("n2", 4), TestNode("n1", 4)},
                    .tasks = {TestAsk("a", 2), TestAsk("b", 2), TestAsk("c", 2)}};
  EXPECT_THAT(TestCluster().Send(batch), ElementsAre("a@n1", "b@n2", "c@n1"));
  EXPECT_THAT(TestCluster("", {NodeOrder::Policy::kBinPack}).Send(batch), ElementsAre("a@n1", "b@n1", "c@n2"));
}

TEST(PlacingTest, SpreadsAsksThatRequestNothing) {
  EXPECT_THAT(TestCluster().Send(
                  {.nodes = {TestNode("n1", 4), TestNode("n2", 4)}, .tasks = {TestAsk("a", 0), TestAsk("b", 0)}}),
              ElementsAre("a@n1", "b@n2"));
}

TEST(PlacingTest, SharesBetweenNamespacesByDominantResource) {
  Batch batch{.nodes = {{.name = "n1", .capacity = {{"cpu", 9000}, {"memory", 18}}}},
              .applications = {{"a", "wide"}, {"b", "busy"}}};
  for (const char* number : {"1", "2", "3", "4", "5"}) {
    batch.tasks.push_back({std::string("a") + number, "a", MakeShape({{"cpu", 1000}, {"memory", 4}})});
    batch.tasks.push_back({std::string("b") + number, "b", MakeShape({{"cpu", 3000}, {"memory", 1}})});
  }
  EXPECT_THAT(TestCluster().Send(batch), ElementsAre("b1@n1", "a1@n1", "a2@n1", "b2@n1", "a3@n1"));
}

TEST(PlacingTest, AnAskThatCannotFitLendsItsPriorityToNobody) {
  Batch batch{.nodes = {TestNode("n1", 1)},
              .applications = {{"a", "first"}, {"b", "second"}},
              .tasks = {TestAsk("huge", 9, "a"), TestAsk("low", 1, "a"), TestAsk("middle", 1, "b")}};
  batch.tasks[0].priority = 100;
  batch.tasks[2].priority = 50;
  EXPECT_THAT(TestCluster().Send(batch), ElementsAre("middle@n1"));
}

TEST(PlacingTest, IgnoresOvercommittedResourcesThatTheAskDoesNotRequest) {
  TestCluster cluster;
  EXPECT_THAT(cluster.Send({.nodes = {{.name = "n1", .capacity = {{"cpu", 1000}, {"gpu", 1}}}},
                            .tasks = {TestAllocation("f", 5, "n1"),
                                      {.id = "g", .shape = MakeShape({{"gpu", 1}}), .scope = "default"}}}),
              ElementsAre("g@n1"));
}

TEST(PlacingTest, HugeRequestsLeaveTheTotalsExact) {
  TestCluster cluster;
  const auto huge = MakeShape({{"cpu", INT64_MAX}});
  cluster.Send({.nodes = {TestNode("n1", 4)},
                .tasks = {TestAsk("a", 1),
                          {.id = "b", .shape = huge, .scope = "default"},
                          {.id = "c", .shape = huge, .scope = "other"}}});
  cluster.Send({.tasks = {{"f1", "", huge, "n1"}, {"f2", "", huge, "n1"}, {"f3", "", huge, "n1"}}});
  EXPECT_THAT(cluster.Send({.tasks = {TestAsk("d", 1)}}), IsEmpty());
  cluster.Send({.releases = {"b", "c", "d", "f1", "f2", "f3"}});
  EXPECT_EQ(cluster.UsedOn("n1"), 1000);
  EXPECT_TRUE(cluster.partition.state().queues[cluster.partition.state().root].pending.empty());
}

TEST(PlacingTest, RejectsANodeThatOffersTooManyResourceNames) {
  Batch batch;
  for (int i = 0; i <= 1024; ++i) batch.nodes.push_back({std::to_string(i), {{std::to_string(i), 1}}});
  TestCluster cluster;
  cluster.Send(batch);
  ASSERT_THAT(cluster.said.rejections, SizeIs(1));
  EXPECT_EQ(cluster.said.rejections[0].id, "1024");
  EXPECT_THAT(cluster.Send({.tasks = {{.id = "a", .shape = MakeShape({{"1023", 1}}), .scope = "default"}}}),
              ElementsAre("a@1023"));
}

TEST(WaitingTest, IsToldOnceAndAgainOnlyWhenTheCauseChanges) {
  TestCluster cluster;
  cluster.Send({.tasks = {TestAsk("a", 4)}});
  EXPECT_EQ(cluster.told["a"], "The cluster has no nodes.");
  cluster.Send({.nodes = {TestNode("n1", 3), TestNode("n2", 2)}});
  cluster.Pass(kSecond);
  EXPECT_EQ(cluster.told["a"],
            "0 of 2 nodes fit: 2 lack cpu (needs 4, most free is 3 on n1). It would not fit even on an empty cluster.");
  cluster.Send({.nodes = {TestNode("n3", 1)}});
  cluster.Pass(kSecond);
  EXPECT_THAT(cluster.said.waiting, SizeIs(2));
  EXPECT_EQ(cluster.partition.NextDeadline(), kNever);
}

TEST(WaitingTest, FreedRoomIsFilledWithoutWalkingTheBacklog) {
  Batch batch{.nodes = {TestNode("n1", 1)}};
  for (int i = 0; i < 5000; ++i) {
    batch.applications.push_back({std::to_string(i), std::to_string(i % 1000)});
    batch.tasks.push_back(TestAsk(std::to_string(i), 1, std::to_string(i)));
  }
  TestCluster cluster;
  cluster.Send(batch);
  std::string running = cluster.said.placements.at(0).ask;
  for (int i = 0; i < 10; ++i) {
    cluster.partition.Apply({.releases = {running}}, cluster.now);
    cluster.partition.Work(cluster.now, /*slice_effort=*/500);
    running = cluster.partition.TakeDecisions().placements.at(0).ask;
    ASSERT_FALSE(cluster.partition.HasWork(cluster.now));
  }
}

}  // namespace
}  // namespace berth
