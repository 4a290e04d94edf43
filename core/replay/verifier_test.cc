#include <gmock/gmock.h>

#include <fstream>
#include <random>
#include <sstream>

#include "core/engine/test_gangs.h"
#include "core/journal/image.h"
#include "core/journal/reader.h"
#include "core/journal/records.h"
#include "core/journal/segment_format.h"
#include "core/moves/move_state.h"
#include "core/moves/test_shim.h"
#include "core/replay/recorded_core.h"

namespace berth::replay {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr uint64_t kAmple = uint64_t{1} << 30;

std::string Queues() {
  return TestConfig(
      "{name: a, resources: {guaranteed: {vcore: 20}}, properties: {preemption.delay: 1s}},"
      "{name: b, resources: {guaranteed: {vcore: 8}, max: {vcore: 60}}, properties: {preemption.delay: 1s}}");
}

// Seeded work of every kind, with inputs in the middle of the engine's work and questions that must change nothing.
class Load {
 public:
  Load(RecordedCore& core, uint32_t seed) : core_(core), random_(seed) { Reconnect(); }

  void Run(int steps) {
    for (int i = 0; i < steps; ++i) {
      Act();
      core_.now += Below(400) * (kSecond / 1000);
      for (int slices = Below(3); slices > 0; --slices) core_.host.Work(core_.now);
      const Partition& partition = *core_.host.Find("default");
      for (const auto& [id, task] : tasks_) {
        const TaskId row = partition.state().tasks.Find(id);
        if (row && !partition.state().tasks[row].node && Below(20) == 0) (void)partition.ExplainInFull(row);
      }
    }
  }

 private:
  int Below(size_t bound) { return static_cast<int>(random_() % bound); }
  std::string AnyApplication() { return Below(2) == 0 ? "app-a" : "app-b"; }

  void Act() {
    Batch batch;
    const int roll = Below(100);
    if (roll < 1) return Reconnect();
    if (roll < 25) {
      for (int i = Below(4); i >= 0 && tasks_.size() < 80; --i) batch.tasks.push_back(NewAsk());
    } else if (roll < 30) {
      batch = WithMembers(TestGang(absl::StrCat("g", ++serial_, "-"), 3, 2, AnyApplication()), 1 + Below(3), 2);
    } else if (roll < 35) {
      batch.moves.ensembles = {NewEnsemble()};
    } else if (roll < 40) {
      batch.nodes = {Node(Below(kNodes))};
    } else if (roll < 65 && !tasks_.empty()) {
      batch.releases = {std::next(tasks_.begin(), Below(tasks_.size()))->first};
    } else {
      Answer(batch);
    }
    for (const TaskSpec& task : batch.tasks) tasks_[task.id] = task;
    for (const std::string& id : batch.releases) tasks_.erase(id);
    core_.Apply(std::move(batch));
  }

  void Answer(Batch& batch) {
    batch.releases = std::exchange(core_.victims, {});
    for (const Placement& placement : std::exchange(core_.placements, {})) {
      if (Below(10) == 0) {
        batch.failures.push_back({placement.ask, placement.attempt, "denied"});
      } else if (tasks_.contains(placement.ask)) {
        batch.confirmations.push_back({placement.ask, placement.attempt});
        tasks_[placement.ask].node = placement.node;
      }
    }
  }

  TaskSpec NewAsk() {
    TaskSpec ask = WithPriority(Below(3), TestAsk(absl::StrCat("t", ++serial_), 1 + Below(3), AnyApplication()));
    const std::string role = absl::StrCat("r", Below(4));
    ask.labels = {{"role", role}};
    const AffinityTerm same_role{{.labels = {{{"role", Operator::kIn, {role}}}}}, "host"};
    if (Below(4) == 0) ask.shape = MakeShape(ask.shape->request, {}, {.anti_affinity = {same_role}});
    if (Below(4) == 0) ask.shape = MakeShape(ask.shape->request, {}, {.spread = {{same_role}}});
    return ask;
  }

  EnsembleSpec NewEnsemble() {
    EnsembleSpec ensemble{.id = "e", .application = "app-a", .flows = {{"flow", 0, 1, 60, 5}}};
    for (int i = 0; i < 4; ++i) {
      ensemble.workloads.push_back(TestWorkload(absl::StrCat("w", i), 1, {{absl::StrCat("n", Below(kNodes)), 0.9}}));
    }
    return ensemble;
  }

  NodeSpec Node(int number) {
    NodeSpec node = TestNode(absl::StrCat("n", number), 6 + Below(3));
    node.labels = {{"host", node.name}};
    if (Below(8) == 0) node.taints = {{"spot", "true"}};
    return node;
  }

  void Reconnect() {
    core_.host.Detach("default", core_);
    core_.Open({.epoch = ++epoch_, .max_unconfirmed = 10});
    Batch batch{.applications = {TestApplication("app-a", "a"), TestApplication("app-b", "b")},
                .budgets = {{.id = "pdb", .scope = "other", .allowed = 1}},
                .scopes = {{"default", {{"team", "blue"}}}},
                .moves = {.networks = {{"net", {{"l1", "n0", "n1", 100, 1}, {"l2", "n1", "n2", 100, 2}}}}},
                .snapshot_complete = true};
    for (int i = 0; i < kNodes; ++i) batch.nodes.push_back(Node(i));
    std::erase_if(tasks_, [](const auto& task) { return !task.second.gang.empty(); });
    for (const auto& [id, task] : tasks_) batch.tasks.push_back(task);
    core_.placements.clear();
    core_.Apply(std::move(batch));
  }

  static constexpr int kNodes = 8;

  RecordedCore& core_;
  std::mt19937 random_;
  std::map<std::string, TaskSpec> tasks_;
  uint64_t epoch_ = 0;
  int serial_ = 0;
};

fs::path Record(uint32_t seed, int steps, uint64_t max_bytes, fs::path directory = NewDirectory()) {
  RecordedCore core(directory, max_bytes, Queues());
  Load(core, seed).Run(steps);
  return directory;
}

std::string Contents(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path).rdbuf();
  return bytes.str();
}

struct Keeper final : journal::Listener {
  void OnSegment(const journal::SegmentHeader& /*header*/, std::vector<journal::SavedPartition> partitions) override {
    for (journal::SavedPartition& partition : partitions) saved.push_back(std::move(partition));
  }
  void OnEntry(journal::Entry entry) override { entries.push_back(std::move(entry)); }

  std::vector<journal::SavedPartition> saved;
  std::vector<journal::Entry> entries;
};

TEST(VerifierTest, EveryDecisionIsReproducedFromSavedStateAndTheJournalKeepsItsLimit) {
  constexpr uint64_t kLimit = 300'000;
  for (uint32_t seed = 1; seed <= 15; ++seed) {
    SCOPED_TRACE(seed);
    const fs::path directory = Record(seed, 1200, kLimit);
    const auto segments = *journal::ListSegments(directory);
    uint64_t bytes = 0;
    for (const auto& [number, path] : segments) bytes += fs::file_size(path);
    EXPECT_LE(bytes, kLimit);
    EXPECT_GT(segments.begin()->first, 1);
    EXPECT_THAT(TextOf(Verify(directory)),
                testing::ContainsRegex("Every decision was reproduced: [0-9]{3,} decisions"));
  }
}

TEST(VerifierTest, ASearchThatOutlastsASegmentIsRestartedAndReproduced) {
  const fs::path directory = NewDirectory();
  {
    RecordedCore core(directory, 2'000'000, Queues());
    core.Open({});
    Batch batch{.applications = {TestApplication("app", "a")}, .moves = {.ensembles = {{"e", "app"}}}};
    for (int i = 0; i < 2000; ++i) batch.nodes.push_back(TestNode(absl::StrCat("n", i), 2));
    for (int i = 0; i < 100; ++i) batch.moves.ensembles[0].workloads.push_back(TestWorkload(absl::StrCat("w", i), 1));
    core.Apply(std::move(batch));
    core.host.Work(core.now);
    core.Apply({.releases = {std::string(300'000, 'x')}});
    core.host.Work(core.now);
    EXPECT_EQ(core.recorder->SegmentsDue(), 1);
    core.Apply({.releases = {std::string(200'000, 'x')}});
    core.Pass(kSecond);
    EXPECT_GE(core.host.Find("default")->state().counters.solves, 2);
  }
  EXPECT_THAT(TextOf(Verify(directory)), testing::AllOf(HasSubstr("2 segments"), HasSubstr("Every decision")));
}

TEST(VerifierTest, ShowsTheFirstDecisionThatDiffers) {
  const fs::path directory = NewDirectory();
  {
    RecordedCore core(directory, kAmple, Queues());
    core.Open({});
    core.Apply({.nodes = {TestNode("n1", 4)}, .applications = {TestApplication("app", "a")}});
    core.Apply({.tasks = {TestAsk("p", 1, "app")}});
    core.recorder->Begin({"default", core.now, journal::Worked{}});
    core.recorder->End({.placements = {{"p", "n2", 1, "app", "root.a", "nobody"}}});
  }
  const absl::StatusOr<Report> report = Verify(directory);
  EXPECT_TRUE(report->differs);
  EXPECT_THAT(TextOf(report), testing::EndsWith("after input 6 at 1970-01-01T00:16:40.000Z in partition default:\n"
                                                "  recorded: place p on n2 in root.a (attempt 1)\n"
                                                "  replayed: place p on n1 in root.a (attempt 1)"));
}

TEST(VerifierTest, AJournalCutAnywhereReplaysUpToItsLastWholeRecord) {
  const fs::path directory = Record(1, 12, kAmple);
  const fs::path file = directory / journal::SegmentName(1);
  Keeper whole;
  ASSERT_TRUE(ReadJournal(directory, whole).ok());
  size_t entries = whole.entries.size();
  for (uint64_t size = fs::file_size(file); size-- > 0;) {
    fs::resize_file(file, size);
    const absl::StatusOr<Report> report = Verify(directory);
    ASSERT_TRUE(report.ok() && !report->differs && !report->damaged) << size << TextOf(report);
    Keeper kept;
    ASSERT_TRUE(ReadJournal(directory, kept).ok());
    ASSERT_LE(std::exchange(entries, kept.entries.size()) - kept.entries.size(), 1) << size;
  }
}

TEST(VerifierTest, DamageIsNamedAndLaterSegmentsAreStillReplayed) {
  const fs::path directory = Record(2, 200, kAmple, Record(1, 200, kAmple));
  std::fstream(directory / journal::SegmentName(1)).seekp(3000) << "damage";
  const absl::StatusOr<Report> report = Verify(directory);
  EXPECT_TRUE(report->damaged);
  EXPECT_THAT(TextOf(report), testing::AllOf(HasSubstr("00000001.journal: a record fails its checksum"),
                                             HasSubstr("in 2 segments"), HasSubstr("Every decision")));
}

TEST(VerifierTest, TheSameRunGivesTheSameEntries) {
  EXPECT_EQ(Contents(Record(5, 300, kAmple) / journal::SegmentName(1)),
            Contents(Record(5, 300, kAmple) / journal::SegmentName(1)));
}

TEST(VerifierTest, TheFactsOfASavedStateGiveTheSameNodesAndQueuesTheSameUse) {
  Keeper kept;
  ASSERT_TRUE(ReadJournal(Record(3, 1200, 300'000), kept).ok());
  ASSERT_GE(kept.saved.size(), 2);
  for (journal::SavedPartition& saved : kept.saved) {
    const Partition original = journal::LoadImage(saved.image).value();
    Partition rebuilt;
    for (journal::Input& fact : saved.facts) Perform(std::move(fact), 0, rebuilt);
    const auto describe = [](const State& state) {
      std::set<std::string> tasks;
      for (const TaskId id : state.tasks) {
        const Task& task = state.tasks[id];
        if (IsProxy(task.role)) continue;
        tasks.insert(absl::StrCat(task.name, task.node ? state.nodes[task.node].name : "", task.priority,
                                  state.queues[QueueOf(state, id)].name, state.shapes[task.shape].spec->key));
      }
      return std::tuple(tasks, state.declared_nodes, state.gangs.size(), state.budgets.size());
    };
    EXPECT_EQ(describe(rebuilt.state()), describe(original.state()));
    EXPECT_EQ(rebuilt.moves().ensembles.size(), original.moves().ensembles.size());
  }
}

// Sums up fields from all over the format.
class Census {
 public:
  void Add(const journal::Input& input) {
    ++sums_[absl::StrCat("inputs of kind ", input.index())];
    if (const auto* configured = std::get_if<journal::Configured>(&input)) {
      for (const QueueConfig& queue : configured->config->root.children) {
        sums_["guaranteed cpu of " + queue.name] += queue.settings.guaranteed.at(0).second;
      }
    }
    if (const auto* applied = std::get_if<journal::Applied>(&input)) Add(applied->batch);
  }

  void Add(const Decisions& decisions) {
    for (const Placement& each : decisions.placements)
      ++sums_[absl::StrCat("placed on ", each.node, " in ", each.queue)];
    for (const Waiting& each : decisions.waiting) sums_["refusals"] += std::ssize(each.refusals);
    for (const Disruption& each : decisions.disruptions) sums_["victims"] += std::ssize(each.victims);
    for (const EnsemblePlan& each : decisions.plans) sums_["planned workloads"] += std::ssize(each.workloads);
    sums_["statuses of gangs"] += std::ssize(decisions.gangs);
  }

  [[nodiscard]] std::string Text() const { return absl::StrJoin(sums_, "\n", absl::PairFormatter(": ")) + "\n"; }

 private:
  void Add(const Batch& batch) {
    for (const NodeSpec& node : batch.nodes) sums_["cpu of " + node.name] += node.capacity.at(0).second;
    for (const TaskSpec& task : batch.tasks) {
      sums_["requested cpu"] += task.shape->request.at(0).second;
      sums_["priorities"] += task.priority;
      sums_["anti-affinity terms"] += std::ssize(task.shape->relations.anti_affinity);
      for (const auto& [key, value] : task.labels) ++sums_[absl::StrCat("tasks with ", key, "=", value)];
    }
    for (const GangSpec& gang : batch.gangs) sums_["required members"] += gang.groups.at(0).min;
    for (const EnsembleSpec& ensemble : batch.moves.ensembles) sums_["bandwidth"] += ensemble.flows.at(0).bandwidth;
    for (const NetworkSpec& network : batch.moves.networks) sums_["links"] += std::ssize(network.links);
    sums_["confirmations"] += std::ssize(batch.confirmations);
    sums_["releases"] += std::ssize(batch.releases);
  }

  std::map<std::string, int64_t> sums_;
};

// Neither the journal nor its sums may ever change.
TEST(ReleasedJournalTest, Format1OpensWhole) {
  const fs::path directory = "core/replay/testdata/format-1";
  Keeper kept;
  const absl::StatusOr<journal::Reading> reading = ReadJournal(directory, kept);
  ASSERT_TRUE(reading.ok() && reading->cuts.empty() && reading->damage.empty());
  Census census;
  for (const journal::Input& fact : kept.saved.at(0).facts) census.Add(fact);
  for (const journal::Entry& entry : kept.entries) {
    census.Add(entry.call.input);
    census.Add(entry.decisions);
  }
  EXPECT_EQ(census.Text(), Contents(directory / "sums.txt"));
  EXPECT_THAT(TextOf(Verify(directory)), HasSubstr(" reproduced"));
  EXPECT_THAT(TextOf(CompareWith(directory, *ParseConfig(Queues()))), HasSubstr("root.b "));
}

}  // namespace
}  // namespace berth::replay
