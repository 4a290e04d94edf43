#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <future>
#include <random>

#include "absl/strings/str_cat.h"
#include "berth/v1/what_if.pb.h"
#include "core/config/parse.h"
#include "core/engine/test_cluster.h"
#include "core/whatif/desk.h"
#include "core/whatif/forecast.h"

namespace berth::whatif {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

absl::StatusOr<Answer> AskOf(const TestCluster& cluster, const Question& question, int max_slices = kMaxSlices) {
  Partition copy = cluster.partition;
  Partition spare;
  return Forecast(question, copy, spare, cluster.now, max_slices);
}

std::shared_ptr<const PartitionConfig> Parsed(const std::string& text) {
  const std::shared_ptr<const Config> config = ParseConfig(text).value();
  return {config, config->partitions.data()};
}

std::string Guarantees(int of_a, int of_b) {
  return TestConfig(absl::StrCat("{name: a, resources: {guaranteed: {vcore: ", of_a,
                                 "}}}, {name: b, resources: {guaranteed: {vcore: ", of_b, "}}}"));
}

// "id@node" for what starts and "-id" for what is evicted.
std::set<std::string> Foretold(const Answer& answer) {
  std::set<std::string> events;
  for (const std::vector<Fate>* fates : {&answer.asks, &answer.others}) {
    for (const Fate& fate : *fates) {
      if (Starts(fate.outcome)) events.insert(fate.id + "@" + fate.node);
      if (fate.outcome == Outcome::kEvicted) events.insert("-" + fate.id);
    }
  }
  return events;
}

// The same, as a shim would see it within a minute.
std::set<std::string> Lived(TestCluster& cluster, const Batch& work) {
  std::map<std::string, std::string> placed;
  std::set<std::string> events;
  size_t heard = cluster.said.placements.size();
  cluster.Send(work);
  for (int tenths = 0; tenths < 600; ++tenths) {
    Batch answer;
    for (; heard < cluster.said.placements.size(); ++heard) {
      const Placement& placement = cluster.said.placements[heard];
      placed[placement.ask] = placement.node;
      answer.confirmations.push_back({placement.ask, placement.attempt});
    }
    if (answer.confirmations.empty() && tenths >= 10) answer.releases = cluster.TakeVictims();
    for (const std::string& victim : answer.releases) {
      placed.erase(victim);
      events.insert("-" + victim);
    }
    answer.confirmations.empty() && answer.releases.empty() ? cluster.Pass(kSecond / 10) : cluster.Send(answer);
  }
  for (const auto& [ask, node] : placed) events.insert(ask + "@" + node);
  return events;
}

TEST(ForecastTest, ForetellsWhatTheEngineThenDoes) {
  int with_victims = 0;
  int refused = 0;
  for (uint32_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto up_to = [&](int most) { return 1 + static_cast<int>(random() % most); };
    const auto any_task = [&](const std::string& id) {
      return WithPriority(up_to(3), TestAsk(id, up_to(3), up_to(2) == 1 ? "a" : "b"));
    };
    TestCluster cluster(Guarantees(8 + up_to(12), up_to(8)));
    Batch scene{.applications = {TestApplication("a", "a"), TestApplication("b", "b")}};
    for (int node = 0; node < 4; ++node) {
      scene.nodes.push_back(TestNode(absl::StrCat("n", node), 6));
      for (int i = 2; i >= 0; --i) {
        scene.tasks.push_back(any_task(absl::StrCat("old", node, i)));
        scene.tasks.back().node = scene.nodes.back().name;
      }
    }
    cluster.Send(scene);
    Question question;
    for (int i = up_to(6); i > 0; --i) question.work.tasks.push_back(any_task(absl::StrCat("new", i)));
    const Answer answer = AskOf(cluster, question).value();
    EXPECT_EQ(Foretold(answer), Lived(cluster, question.work));
    with_victims += answer.others.empty() ? 0 : 1;
    refused += answer.yes ? 0 : 1;
  }
  EXPECT_GT(with_victims, 20);
  EXPECT_GT(refused, 20);
}

TEST(ForecastTest, LeavesOutWhatWouldHappenAnyway) {
  TestCluster cluster(Guarantees(2, 2));
  cluster.Send(
      {.nodes = {TestNode("n1", 4)},
       .applications = {TestApplication("a", "a"), TestApplication("b", "b")},
       .tasks = {TestAllocation("b1", 2, "n1", "b"), TestAllocation("b2", 2, "n1", "b"), TestAsk("a1", 2, "a")}});
  const Answer unrelated = AskOf(cluster, {.work = {.tasks = {TestAsk("huge", 9, "b")}}}).value();
  EXPECT_THAT(unrelated.others, IsEmpty());
  EXPECT_EQ(unrelated.waiting.at(0).asks, std::vector<std::string>{"huge"});

  const Answer spared = AskOf(cluster, {.config = Parsed(Guarantees(0, 4))}).value();
  ASSERT_EQ(spared.others.size(), 2);
  EXPECT_EQ(spared.others[0].id, "a1");
  EXPECT_EQ(spared.others[0].otherwise, Outcome::kStartsAfterEvictions);
  EXPECT_EQ(spared.others[1].outcome, Outcome::kStays);
  EXPECT_EQ(spared.others[1].otherwise, Outcome::kEvicted);
}

TEST(ForecastTest, DrainsForeignWorkTooAndLeavesDaemons) {
  TestCluster cluster;
  cluster.Send({.nodes = {TestNode("n1", 8), TestNode("n2", 3)},
                .applications = {{"x", "default"}},
                .tasks = {TestAllocation("daemon", 1, "n1"), TestAllocation("foreign", 2, "n1"),
                          TestAllocation("ours", 2, "n1", "x")}});
  const Answer answer = AskOf(cluster, {.drained_nodes = {"n1"}, .staying = {"daemon"}}).value();
  std::vector<Outcome> outcomes;
  for (const Fate& fate : answer.drained) outcomes.push_back(fate.outcome);
  EXPECT_THAT(outcomes, ElementsAre(Outcome::kStays, Outcome::kStartsNow, Outcome::kWaits));
  EXPECT_FALSE(answer.yes);
  EXPECT_TRUE(absl::IsNotFound(AskOf(cluster, {.drained_nodes = {"n3"}}).status()));
}

TEST(ForecastTest, ADrainFailsIfAPodWouldComeBack) {
  TestCluster cluster;
  cluster.Send({.nodes = {TestNode("n1", 8)}, .tasks = {TestAllocation("tolerant", 2, "n1")}});
  Question question{.drained_nodes = {"n1"}};
  question.replacements["tolerant"] = MakeShape({{"cpu", 2000}}, {.tolerates_cordon = true});
  const Answer answer = AskOf(cluster, question).value();
  EXPECT_FALSE(answer.yes);
  EXPECT_THAT(answer.notes, ElementsAre("tolerant tolerates the cordon, so it would come back to n1."));
}

TEST(ForecastTest, GivesUpWhenItsSlicesRunOut) {
  TestCluster cluster;
  cluster.Send({.nodes = {TestNode("n1", 5000)}});
  Question question;
  for (int i = 0; i < 5000; ++i) question.work.tasks.push_back(TestAsk(absl::StrCat(i), 1));
  EXPECT_TRUE(absl::IsOutOfRange(AskOf(cluster, question, 2).status()));
  EXPECT_TRUE(AskOf(cluster, question).value().yes);
}

TEST(CopyAllowanceTest, AllowsABurstAndThenATwentiethOfTheTime) {
  constexpr Nanos kPause = kSecond / 100;
  CopyAllowance allowance;
  const Nanos start = 1000 * kSecond;
  Nanos now = start;
  for (int copy = 0; copy < 1000; ++copy) {
    EXPECT_EQ(allowance.Wait(now) > 0, copy > 21) << copy;
    now += allowance.Wait(now) + kPause;
    allowance.Spend(kPause, now);
  }
  EXPECT_NEAR(1000.0 * kPause / static_cast<double>(now - start), 0.05, 0.002);
}

// An engine that is busy until it is let go.
struct BusyEngine : HostReader {
  bool Read(absl::FunctionRef<void(const Host&)> read) override {
    is_free.wait();
    read(host);
    return true;
  }
  Host host{PartitionOptions()};
  std::promise<void> let_go;
  std::shared_future<void> is_free = let_go.get_future();
};

TEST(DeskTest, RefusesAtOnceWhatIsBeyondTwoQuestions) {
  BusyEngine engine;
  Desk desk(engine);
  v1::WhatIfQuestion question;
  question.add_drain_nodes("n1");
  std::mutex mutex;
  std::condition_variable answered;
  std::vector<absl::StatusCode> codes;
  std::vector<std::jthread> askers;
  for (int i = 0; i < 5; ++i) {
    askers.emplace_back([&] {
      v1::WhatIfAnswer answer;
      const absl::Status status = desk.Ask(question, answer);
      const std::scoped_lock lock(mutex);
      codes.push_back(status.code());
      answered.notify_one();
    });
  }
  {
    std::unique_lock lock(mutex);
    answered.wait(lock, [&] { return codes.size() >= 3; });
  }
  engine.let_go.set_value();
  askers.clear();
  constexpr absl::StatusCode kRefused = absl::StatusCode::kResourceExhausted;
  constexpr absl::StatusCode kLookedUp = absl::StatusCode::kNotFound;
  EXPECT_THAT(codes, ElementsAre(kRefused, kRefused, kRefused, kLookedUp, kLookedUp));
  v1::WhatIfAnswer answer;
  EXPECT_THAT(std::string(desk.Ask(question, answer).message()), HasSubstr("no partition"));
}

}  // namespace
}  // namespace berth::whatif
