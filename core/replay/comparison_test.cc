#include <gmock/gmock.h>

#include "absl/strings/str_split.h"
#include "core/engine/test_gangs.h"
#include "core/replay/recorded_core.h"

namespace berth::replay {
namespace {

using testing::ElementsAre;

class ComparisonTest : public testing::Test {
 protected:
  void Start(const std::string& queues, int64_t cpus) {
    core_.emplace(directory_, uint64_t{1} << 30, TestConfig(queues));
    core_->Open({});
    Send({.nodes = {TestNode("n1", cpus)}, .applications = {TestApplication("x", "a"), TestApplication("y", "b")}}, 0);
  }

  void Send(Batch batch, int64_t then_seconds) {
    core_->Apply(std::move(batch));
    core_->Pass(then_seconds * kSecond);
  }

  // Started, not started, mean wait, p95 wait, use and evictions.
  std::vector<std::string> RowOf(const std::string& queue, const std::string& queues) {
    core_.reset();
    const absl::StatusOr<Report> report = CompareWith(directory_, *ParseConfig(TestConfig(queues)));
    for (const std::string& line : report.value().lines) {
      std::vector<std::string> cells = absl::StrSplit(line, "  ", absl::SkipWhitespace());
      for (std::string& cell : cells) absl::StripAsciiWhitespace(&cell);
      if (!cells.empty() && cells[0] == queue) return {cells.begin() + 1, cells.end()};
    }
    return {TextOf(report)};
  }

  std::filesystem::path directory_ = NewDirectory();
  std::optional<RecordedCore> core_;
};

constexpr const char* kNarrow = "{name: a, resources: {max: {vcore: 2}}}, {name: b}";
constexpr const char* kOpen = "{name: a}, {name: b}";
constexpr const char* kGuaranteed = "{name: a}, {name: b, resources: {guaranteed: {vcore: 4}}}";

TEST_F(ComparisonTest, AHigherLimitShortensWaitsAndEachPodRunsAsLongAsItDid) {
  Start(kNarrow, 4);
  Send({.tasks = {TestAsk("p1", 2, "x"), TestAsk("p2", 2, "x")}}, 100);
  Send({.releases = {"p1"}}, 100);
  Send({.releases = {"p2"}}, 0);
  EXPECT_THAT(RowOf("root.a", kNarrow), ElementsAre("2", "0", "50.0s", "1m40s", "50.0%", "0"));
  EXPECT_THAT(RowOf("root.a", kOpen), ElementsAre("2", "0", "50.0s -> 0ms", "1m40s -> 0ms", "50.0%", "0"));
}

TEST_F(ComparisonTest, ALowerLimitLeavesWorkUndoneAlthoughItsApplicationWasRemoved) {
  Start(kOpen, 4);
  Send({.tasks = {TestAsk("p1", 2, "x"), TestAsk("p2", 2, "x"), TestAsk("p3", 2, "x")}}, 50);
  Send({.releases = {"p1", "p2"}}, 50);
  Send({.removed_applications = {"x"}}, 20);
  Send({}, 0);
  EXPECT_THAT(RowOf("all", kNarrow), ElementsAre("3", "0", "16.7s -> 50.0s", "50.0s -> 1m40s", "62.5% -> 50.0%", "0"));
}

TEST_F(ComparisonTest, AGuaranteeCausesEvictionsAndTheVictimComesBack) {
  Start(kOpen, 4);
  Send({.tasks = {TestAsk("low", 4, "x")}}, 10);
  Send({.tasks = {TestAsk("high", 4, "y")}}, 90);
  Send({.releases = {"low"}}, 20);
  Send({.releases = {"high"}}, 0);
  EXPECT_THAT(RowOf("root.a", kGuaranteed),
              ElementsAre("1 -> 2", "0", "0ms -> 10.0s", "0ms -> 20.0s", "83.3%", "0 -> 1"));
  EXPECT_EQ(RowOf("root.b", kGuaranteed)[2], "1m30s -> 30.0s");
}

TEST_F(ComparisonTest, AVictimThatIsSparedRunsOnAndItsReplacementNeverComes) {
  Start(kGuaranteed, 4);
  Send({.tasks = {TestAsk("low", 4, "x")}}, 10);
  Send({.tasks = {TestAsk("high", 4, "y")}}, 30);
  ASSERT_THAT(core_->victims, ElementsAre("low"));
  Send({.tasks = {TestAsk("low-again", 4, "x")}, .releases = {"low"}}, 20);
  Send({.releases = {"high"}}, 100);
  Send({.releases = {"low-again"}}, 0);
  EXPECT_THAT(RowOf("root.a", kOpen),
              ElementsAre("2 -> 1", "0", "10.0s -> 0ms", "20.0s -> 0ms", "87.5% -> 62.5%", "1 -> 0"));
  EXPECT_EQ(RowOf("root.b", kOpen)[2], "30.0s -> 1m30s");
}

TEST_F(ComparisonTest, AVictimWhoseEvictionWasRefusedRanToItsEnd) {
  Start(kGuaranteed, 4);
  Send({.tasks = {TestAsk("low", 4, "x")}}, 10);
  Send({.tasks = {TestAsk("high", 4, "y")}}, 30);
  ASSERT_THAT(core_->victims, ElementsAre("low"));
  Send({.releases = {"high"}, .disruption_failures = {{1, "low"}}}, 60);
  Send({.releases = {"low"}}, 0);
  Send({.tasks = {TestAsk("next", 4, "x")}}, 100);
  Send({.releases = {"next"}}, 0);
  EXPECT_THAT(RowOf("root.a", kOpen)[0], testing::EndsWith("2"));
  EXPECT_THAT(TextOf(CompareWith(directory_, *ParseConfig(TestConfig(kOpen)))), testing::HasSubstr(" 0 evictions"));
}

TEST_F(ComparisonTest, APodThatWasMendedWhileItWaitedStarts) {
  Start(kOpen, 4);
  Send({.tasks = {TestAsk("p", 5, "x")}}, 10);
  Send({.tasks = {TestAsk("p", 4, "x")}}, 10);
  Send({.releases = {"p"}}, 0);
  EXPECT_THAT(RowOf("root.a", kOpen), ElementsAre("1", "0", "0ms", "0ms", "50.0%", "0"));
}

TEST_F(ComparisonTest, AGangThatStartsLaterOutlivesItsRecordedEndAndThenHoldsNothing) {
  Start(kOpen, 8);
  Send({.tasks = {TestAsk("first", 1, "x")}}, 0);
  GangSpec gang = TestGang("g", 2, 1, "x");
  Send(WithMembers(gang, 2, 1), 10);
  gang.start_time = 1000 * kSecond;
  Send({.gangs = {gang}}, 0);
  Send({.releases = {"g1", "g2"}, .removed_gangs = {"g"}}, 20);
  Send({.releases = {"first"}}, 10);
  Send({.tasks = {TestAsk("last", 2, "x")}}, 10);
  Send({.releases = {"last"}}, 0);
  EXPECT_THAT(RowOf("root.a", kNarrow), ElementsAre("4", "0", "0ms -> 15.0s", "0ms -> 30.0s", "17.5%", "0"));
}

TEST_F(ComparisonTest, WhatNoQueueWouldAdmitIsShownApart) {
  Start(kOpen, 4);
  Send({.tasks = {TestAsk("p", 1, "y")}}, 10);
  Send({}, 0);
  EXPECT_THAT(RowOf("(no queue)", "{name: a}"), ElementsAre("0", "0 -> 1", "- -> 10.0s", "- -> 10.0s", "0.0%", "0"));
}

}  // namespace
}  // namespace berth::replay
