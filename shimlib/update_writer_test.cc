#include "shimlib/update_writer.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

namespace berth {
namespace {

// What a core believes after applying updates in the order of their fields.
struct Belief {
  std::set<std::string> nodes;
  std::set<std::string> applications;
  // State and application, by id.
  std::map<std::string, std::pair<std::string, std::string>> work;

  void Apply(const v1::Update& update) {
    for (const auto& it : update.nodes()) nodes.insert(it.name());
    for (const auto& it : update.applications()) applications.insert(it.id());
    for (const auto& it : update.allocations()) work[it.id()] = {"allocated", it.application()};
    for (const auto& it : update.asks()) work.try_emplace(it.id(), "asked", "").first->second.second = it.application();
    for (const auto& it : update.failures()) {
      if (work.contains(it.ask_id())) work[it.ask_id()].first += " failed";
    }
    for (const auto& id : update.releases()) work.erase(id);
    for (const auto& id : update.removed_applications()) {
      applications.erase(id);
      std::erase_if(work, [&](const auto& it) { return it.second.second == id; });
    }
    for (const auto& name : update.removed_nodes()) nodes.erase(name);
  }

  friend bool operator==(const Belief&, const Belief&) = default;
};

struct Recorder {
  std::vector<v1::Update> sent;
  int pending_calls = 0;
  UpdateWriter writer{[this](const std::string& bytes) { EXPECT_TRUE(sent.emplace_back().ParseFromString(bytes)); },
                      [this] { ++pending_calls; }};

  Belief Finish() {
    writer.Flush();
    Belief belief;
    for (const v1::Update& update : sent) belief.Apply(update);
    return belief;
  }
};

enum Change : uint8_t {
  kNode,
  kApplication,
  kAllocation,
  kAsk,
  kFailure,
  kRelease,
  kDropApplication,
  kDropNode,
  kCount
};

template <typename Work>
Work MakeWork(const std::string& id, const std::string& application) {
  Work work;
  work.set_id(id);
  work.set_application(application);
  return work;
}

void Write(UpdateWriter& writer, int change, const std::string& name, const std::string& application) {
  v1::Node node;
  node.set_name(name);
  v1::Application declared;
  declared.set_id(application);
  v1::Failure failure;
  failure.set_ask_id(name);
  if (change == kNode) writer.Add(node);
  if (change == kApplication) writer.Add(declared);
  if (change == kAllocation) writer.Add(MakeWork<v1::Allocation>(name, application));
  if (change == kAsk) writer.Add(MakeWork<v1::Ask>(name, application));
  if (change == kFailure) writer.Add(failure);
  if (change == kRelease) writer.Release(name);
  if (change == kDropApplication) writer.RemoveApplication(application);
  if (change == kDropNode) writer.RemoveNode(name);
}

TEST(UpdateWriterTest, KeepsAGangThatReturns) {
  Recorder it;
  v1::Gang gang;
  gang.set_id("g");
  it.writer.RemoveGang("g");
  it.writer.Add(gang);
  it.writer.Flush();
  ASSERT_EQ(it.sent.size(), 2);
  EXPECT_EQ(it.sent[0].removed_gangs_size(), 1);
  EXPECT_EQ(it.sent[1].gangs_size(), 1);
}

TEST(UpdateWriterTest, KeepsEachConfigurationAndABudgetThatReturns) {
  Recorder it;
  v1::Budget budget;
  budget.set_id("b");
  it.writer.Add(v1::Configuration());
  it.writer.Add(v1::Configuration());
  it.writer.RemoveBudget("b");
  it.writer.Add(budget);
  it.writer.Flush();
  std::vector<std::string> sent;
  for (const v1::Update& update : it.sent) sent.push_back(update.ShortDebugString());
  EXPECT_EQ(sent, (std::vector<std::string>{"configuration { }", R"(configuration { } removed_budgets: "b")",
                                            R"(budgets { id: "b" })"}));
}

TEST(UpdateWriterTest, BatchesMeanWhatSingleChangesMean) {
  for (unsigned seed = 0; seed < 3000; ++seed) {
    std::mt19937 random(seed);
    Recorder batched;
    Recorder single;
    for (int step = 0; step < 10; ++step) {
      const int change = static_cast<int>(random() % kCount);
      const std::string name = std::to_string(random() % 2);
      const std::string application = std::to_string(random() % 2);
      const auto is_member = [&](const auto& work) { return work.second.second == application; };
      if (change == kDropApplication && std::ranges::any_of(single.Finish().work, is_member)) continue;
      Write(batched.writer, change, name, application);
      Write(single.writer, change, name, application);
      single.writer.Flush();
    }
    ASSERT_TRUE(batched.Finish() == single.Finish()) << "seed " << seed;
  }
}

TEST(UpdateWriterTest, UnrelatedChangesShareAMessage) {
  Recorder recorder;
  for (int change = kCount - 1; change >= 0; --change) {
    Write(recorder.writer, change, std::to_string(change), std::to_string(change));
  }
  recorder.Finish();
  recorder.Finish();
  EXPECT_EQ(recorder.sent.size(), 1);
  EXPECT_EQ(recorder.pending_calls, 1);
}

TEST(UpdateWriterTest, MessagesStaySmallAndOnlyTheLastHasTheBarrier) {
  Recorder recorder;
  for (int i = 0; i < 2000; ++i) Write(recorder.writer, kAsk, std::to_string(i), std::string(500, 'x'));
  recorder.writer.CompleteSnapshot();
  EXPECT_EQ(recorder.Finish().work.size(), 2000);
  for (const v1::Update& update : recorder.sent) {
    EXPECT_LT(update.ByteSizeLong(), UpdateWriter::kMessageBytes + 1000);
    EXPECT_EQ(update.snapshot_complete(), &update == &recorder.sent.back());
  }
}

TEST(UpdateWriterTest, NetworksAndEnsemblesOvertakeNeitherTheirRemovalNorAReport) {
  Recorder recorder;
  v1::Network network;
  network.set_name("n");
  v1::Ensemble ensemble;
  ensemble.set_id("e");
  recorder.writer.RemoveNetwork("n");
  recorder.writer.Add(network);
  recorder.writer.RemoveEnsemble("e");
  recorder.writer.Add(ensemble);
  recorder.writer.Add(v1::MigrationReport());
  recorder.writer.Add(ensemble);
  recorder.Finish();
  std::vector<std::string> sent;
  for (const v1::Update& update : recorder.sent) sent.push_back(update.ShortDebugString());
  EXPECT_EQ(sent,
            (std::vector<std::string>{R"(removed_networks: "n")", R"(networks { name: "n" } removed_ensembles: "e")",
                                      R"(ensembles { id: "e" } migration_reports { })", R"(ensembles { id: "e" })"}));
}

TEST(UpdateWriterTest, AShapeIsSentForItsFirstUserAndRemovedWithItsLast) {
  Recorder recorder;
  const auto acquire = [&] { return recorder.writer.AcquireShape(&recorder, [](v1::Shape& /*shape*/) {}); };
  const uint64_t id = acquire();
  EXPECT_EQ(acquire(), id);
  EXPECT_FALSE(recorder.writer.ReleaseShape(&recorder));
  EXPECT_TRUE(recorder.writer.ReleaseShape(&recorder));
  EXPECT_NE(acquire(), id);
  recorder.Finish();
  ASSERT_EQ(recorder.sent.size(), 1);
  EXPECT_EQ(recorder.sent[0].ShortDebugString(), "shapes { id: 1 } shapes { id: 2 } removed_shapes: 1");
}

}  // namespace
}  // namespace berth
