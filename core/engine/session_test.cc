#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/engine/test_cluster.h"

namespace berth {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class SessionTest : public testing::Test {
 protected:
  std::vector<std::string> Snapshot(Batch batch, uint32_t max_unconfirmed = 0) {
    EXPECT_TRUE(cluster_.partition.Open({.epoch = 5, .max_unconfirmed = max_unconfirmed}).ok());
    EXPECT_THAT(cluster_.Send(std::move(batch)), IsEmpty());
    return cluster_.Send({.snapshot_complete = true});
  }

  TestCluster cluster_;
};

TEST_F(SessionTest, RefusesOlderEpochsAndStreamsWithout) {
  Snapshot({});
  EXPECT_THAT(cluster_.partition.Open({.epoch = 4}).ToString(), HasSubstr("the older epoch 4"));
  EXPECT_THAT(cluster_.partition.Open({}).ToString(), HasSubstr("no epoch"));
}

TEST_F(SessionTest, ASnapshotReplacesWhatWasBelieved) {
  Snapshot({.nodes = {TestNode("n1", 5), TestNode("gone", 9)},
            .tasks = {TestAllocation("old-uid", 5, "n1"), TestAsk("unbound", 3)}});
  EXPECT_THAT(Snapshot({.nodes = {TestNode("n1", 5)}, .tasks = {TestAsk("unbound", 3), TestAsk("new-uid", 2)}}),
              ElementsAre("unbound@n1", "new-uid@n1"));
  EXPECT_EQ(cluster_.partition.state().nodes.size(), 1);
}

TEST_F(SessionTest, AnAllocationCountsBeforeItsNodeAndApplication) {
  cluster_.Send({.tasks = {TestAllocation("a", 5, "n1", "x"), TestAsk("b", 4)}});
  EXPECT_THAT(cluster_.Send({.nodes = {TestNode("n1", 8)}}), IsEmpty());
  cluster_.Send({.applications = {{"x", "etl.eu"}}});
  EXPECT_EQ(cluster_.UsedIn("root.etl_dot_eu"), 5000);
  cluster_.Send({.removed_nodes = {"n1"}});
  EXPECT_THAT(cluster_.Send({.nodes = {TestNode("n1", 8)}}), IsEmpty());
  EXPECT_THAT(cluster_.Send({.removed_applications = {"x"}}), ElementsAre("b@n1"));
}

TEST_F(SessionTest, AnAskWaitsForItsApplication) {
  cluster_.Send({.nodes = {TestNode("n1", 8)}, .tasks = {TestAsk("a", 1, "x")}});
  EXPECT_EQ(cluster_.told["a"], "Application x has not been declared.");
  EXPECT_THAT(cluster_.Send({.applications = {{"x", "etl"}}}), ElementsAre("a@n1"));
}

TEST_F(SessionTest, OneReleaseAfterARestartFreesOneTask) {
  Snapshot({.nodes = {TestNode("n1", 6)},
            .applications = {{"x", "etl"}},
            .tasks = {TestAllocation("x1", 2, "n1", "x"), TestAllocation("x2", 2, "n1", "x"),
                      TestAllocation("x3", 2, "n1", "x")}});
  EXPECT_THAT(cluster_.Send({.tasks = {TestAsk("y", 4)}, .releases = {"x2", "x2"}}), IsEmpty());
  EXPECT_EQ(cluster_.UsedIn("root"), 4000);
}

TEST_F(SessionTest, AnUrgentAskOvertakesTheBacklogAtTheWindow) {
  EXPECT_THAT(Snapshot({.nodes = {TestNode("n1", 9)}, .tasks = {TestAsk("a", 1), TestAsk("b", 1)}}, 1),
              ElementsAre("a@n1"));
  const TaskSpec urgent = WithPriority(1, TestAsk("urgent", 1));
  EXPECT_THAT(cluster_.Send({.tasks = {urgent}, .confirmations = {{"a", 99}}}), IsEmpty());
  EXPECT_THAT(cluster_.Send({.confirmations = {{"a", 1}}}), ElementsAre("urgent@n1"));
}

TEST_F(SessionTest, AFailedPlacementFreesItsRoomAndPausesLongerEachTime) {
  Snapshot({.nodes = {TestNode("n1", 3)}, .tasks = {TestAsk("a", 3)}});
  EXPECT_THAT(cluster_.Send({.failures = {{"a", 1, "", true}}}), ElementsAre("a@n1"));
  uint64_t attempt = 2;
  for (const int seconds : {1, 2, 4, 8, 16, 32, 32}) {
    cluster_.Send({.failures = {{"a", attempt++, "denied"}}});
    EXPECT_EQ(cluster_.UsedOn("n1"), 0);
    EXPECT_THAT(cluster_.told["a"], HasSubstr("denied"));
    EXPECT_THAT(cluster_.Pass((seconds * kSecond) - 1), IsEmpty());
    EXPECT_THAT(cluster_.Pass(1), ElementsAre("a@n1"));
  }
}

TEST_F(SessionTest, AnAskReleasedWhileBeingPlacedLeavesNothing) {
  Snapshot({.nodes = {TestNode("n1", 3)}, .tasks = {TestAsk("a", 3)}});
  cluster_.Send({.releases = {"a"}});
  EXPECT_THAT(cluster_.Send({.tasks = {TestAsk("b", 3)}, .failures = {{"a", 1, "not found"}}}), ElementsAre("b@n1"));
  EXPECT_EQ(cluster_.partition.state().tasks.size(), 1);
}

TEST_F(SessionTest, RepeatingAnAskNeitherMovesNorGrowsItsAllocation) {
  cluster_.Send({.nodes = {TestNode("n1", 3)}, .tasks = {TestAsk("a", 3)}});
  EXPECT_THAT(cluster_.Send({.tasks = {TestAsk("a", 3), TestAsk("a", 4)}}), IsEmpty());
  EXPECT_EQ(cluster_.UsedOn("n1"), 3000);
  ASSERT_EQ(cluster_.said.rejections.size(), 1);
  EXPECT_THAT(cluster_.said.rejections[0].reason, HasSubstr("already runs on n1"));
}

}  // namespace
}  // namespace berth
