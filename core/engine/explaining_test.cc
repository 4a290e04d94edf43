#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/engine/test_cluster.h"
#include "core/text/refusal_text.h"

namespace berth {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::IsEmpty;

std::vector<uint32_t> TakeRepeats(TestCluster& cluster) {
  std::vector<uint32_t> repeats;
  for (const Waiting& waiting : std::exchange(cluster.said.waiting, {})) repeats.push_back(waiting.repeats);
  return repeats;
}

std::string InFull(const TestCluster& cluster, const std::string& ask) {
  return DescribeRefusals(cluster.partition.ExplainInFull(cluster.partition.state().tasks.Find(ask)).refusals);
}

// Four small tasks run, and one that needs the room of all four waits: for the node, or else for its queue.
TEST(ExplainingTest, RefusalsAfterAWakeAreCountedAndToldOnceAMinute) {
  for (const bool by_queue : {false, true}) {
    SCOPED_TRACE(by_queue);
    TestCluster cluster(TestConfig(by_queue ? "{name: a, resources: {max: {vcore: 4}}}" : "{name: a}"));
    Batch batch{.nodes = {TestNode("n1", by_queue ? 8 : 4)},
                .applications = {TestApplication("x", "a")},
                .tasks = {TestAsk("big", 4, "x")}};
    for (const char* id : {"a", "b", "c", "d"}) batch.tasks.push_back(TestAllocation(id, 1, "n1", "x"));
    cluster.Send(batch);
    cluster.Pass(2 * kSecond);
    EXPECT_THAT(TakeRepeats(cluster), ElementsAre(0));

    for (const char* id : {"a", "b", "c"}) {
      cluster.Send({.releases = {id}});
      cluster.Pass(2 * kSecond);
    }
    EXPECT_THAT(TakeRepeats(cluster), ElementsAre(1));
    EXPECT_EQ(cluster.partition.ExplainInFull(cluster.partition.state().tasks.Find("big")).series.count, 4);
    cluster.Pass(60 * kSecond);
    EXPECT_THAT(TakeRepeats(cluster), ElementsAre(3));
    EXPECT_EQ(cluster.partition.NextDeadline(), kNever);
  }
}

TEST(ExplainingTest, ANodeThatIsTooSmallWakesNobody) {
  TestCluster cluster;
  cluster.Send({.nodes = {TestNode("n1", 8)}, .tasks = {TestAsk("big", 16)}});
  EXPECT_THAT(cluster.told["big"], EndsWith(". It would not fit even on an empty cluster."));
  TakeRepeats(cluster);
  cluster.Send({.nodes = {TestNode("n2", 9)}});
  cluster.Pass(100 * kSecond);
  EXPECT_THAT(TakeRepeats(cluster), IsEmpty());
}

TEST(ExplainingTest, SaysWhoIsAhead) {
  TestCluster cluster;
  cluster.Send({.nodes = {TestNode("n1", 4)},
                .applications = {{"x", "default"}},
                .tasks = {TestAllocation("low", 2, "n1", "x"), WithPriority(10, TestAsk("high", 4, "x"))}});
  cluster.Send({.tasks = {TestAsk("small", 1, "x"), TestAsk("first", 3, "x"), TestAsk("second", 3, "x")}});
  EXPECT_THAT(cluster.told["small"], EndsWith("The room on n1 is reserved for high, which is ahead of it."));
  EXPECT_THAT(InFull(cluster, "first"), EndsWith("none is free)."));
  EXPECT_THAT(InFull(cluster, "second"), EndsWith("Pod first is ahead of it."));
}

TEST(RecordingTest, ChurnLeavesNoRowAndNoCounterBehind) {
  TestCluster cluster("", {.finished_count = 10});
  cluster.Send({.nodes = {TestNode("n1", 50)}});
  for (int i = 0; i < 100'000; ++i) {
    cluster.said = {};
    const auto name = [](int number) { return "a" + std::to_string(number); };
    cluster.Send({.applications = {{name(i), name(i), name(i)}},
                  .tasks = {TestAsk(name(i), 1, name(i))},
                  .removed_applications = {name(i - 50)}});
  }
  const State& state = cluster.partition.state();
  EXPECT_EQ(state.counters.placements, 100'000);
  EXPECT_EQ(state.queues.size() + state.quotas.size(), 2 * 51);
  EXPECT_EQ(state.applications.size() + state.accounts.size() + state.finished.size(), 50 + 50 + 10);
  EXPECT_TRUE(state.events.empty());
}

}  // namespace

}  // namespace berth
