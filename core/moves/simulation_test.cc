// Seeded runs of edits, node changes, undone moves and restarts, between any two of the shim's steps.
#include <gtest/gtest.h>

#include <cstdlib>
#include <random>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "core/journal/image.h"
#include "core/moves/test_shim.h"

namespace berth {
namespace {

constexpr int kNodes = 4;

class Simulation {
 public:
  explicit Simulation(int seed) : random_(seed), shim_("", {.max_concurrent_moves = 2 + (seed % 3U)}) {
    for (int i = 0; i < kNodes; ++i) shim_.Send({.nodes = {TestNode(absl::StrCat("n", i), 3 + Below(4))}});
    if (Below(2) == 0) SetLinks();
  }

  void Disturb() {
    const std::vector<std::function<void()>> steps = shim_.Steps();
    if (!steps.empty() && Below(4) > 0) return steps[Below(steps.size())]();
    switch (Below(12)) {
      case 0:
      case 1:
      case 2:
        return Edit(absl::StrCat("e", Below(2)));
      case 3:
        return ChangeNode();
      case 4:
        return shim_.networks.empty() ? void() : SetLinks();
      case 5:
        return shim_.Reconnect(Below(2) == 0);
      case 6:
        if (!shim_.moves.empty()) shim_.Undo(std::string(Any(shim_.moves).first));
        return;
      case 7:
        if (!shim_.tasks.empty()) shim_.Send({.releases = {Any(shim_.tasks).first}});
        return;
      case 8:
        return shim_.Send({.tasks = {TestMovable(absl::StrCat("p", ++count_), 1 + Below(4), "")}});
      case 9:
        if (shim_.tasks.empty()) return;
        return shim_.Send(
            {.moves = {.reports = {{.id = absl::StrCat("r", ++count_), .allocation = Any(shim_.tasks).first}}}});
      default:
        return shim_.Pass(Below(3) == 0 ? 20 * kSecond : kSecond);
    }
  }

  void ContinueFromSavedState() {
    Partition& partition = shim_.cluster.partition;
    partition = journal::LoadImage(journal::SaveImage(partition)).value();
  }

  void CheckAtRest() {
    for (const auto& [id, answer] : std::map(shim_.answers)) {
      if (answer.state == Migration::State::kWaiting && !shim_.moves.contains(id))
        shim_.Send({.moves = {.reports = {{.id = id, .step = MigrationReport::Step::kUndone}}}});
    }
    for (int i = 0; i < 8; ++i) {
      shim_.Pass(1000 * kSecond);
      shim_.Run();
    }
    shim_.TakeMoves();
    shim_.Reconnect(false);
    shim_.Pass(1000 * kSecond);
    shim_.Run();
    EXPECT_EQ(shim_.TakeMoves(), std::vector<std::string>()) << "it still moves";
    EXPECT_TRUE(shim_.moves.empty()) << "a migration never ends";
    EXPECT_EQ(shim_.faults, std::vector<std::string>());
    CheckRoom();
    CheckPlans();
  }

 private:
  int Below(size_t bound) { return static_cast<int>(random_() % bound); }

  template <typename Map>
  const Map::value_type& Any(const Map& map) {
    return *std::next(map.begin(), Below(map.size()));
  }

  void Edit(const std::string& id) {
    if (Below(10) == 0) return shim_.Send({.moves = {.removed_ensembles = {id}}});
    EnsembleSpec ensemble{.id = id, .application = "app"};
    for (int i = 0, size = 2 + Below(2); i < size; ++i) {
      std::map<std::string, double> scores;
      for (int node = 0; node < kNodes; ++node) scores[absl::StrCat("n", node)] = Below(10) / 10.0;
      const int cpus = Below(8) == 0 ? 3 : 2;
      const Moving moving = i == 2 && id == "e1" ? Moving::kNever : static_cast<Moving>((i + id.back()) % 2 * (i > 0));
      WorkloadSpec& workload =
          ensemble.workloads.emplace_back(TestWorkload(absl::StrCat(id, "w", i), cpus, scores, moving));
      workload.revision = absl::StrCat(cpus);
    }
    ensemble.flows = {{"flow", 0, 1, 60, 2 + Below(3)}};
    shim_.Set(std::move(ensemble));
  }

  void ChangeNode() {
    const std::string name = absl::StrCat("n", Below(kNodes));
    if (Below(5) == 0) return shim_.Send({.removed_nodes = {name}});
    NodeSpec node = TestNode(name, 3 + Below(4));
    node.cordoned = Below(3) == 0;
    shim_.Send({.nodes = {node}});
  }

  void SetLinks() {
    NetworkSpec network{"net"};
    for (int from = 0; from < kNodes; ++from) {
      for (int to = 0; to < kNodes; ++to) {
        if (Below(3) > 0)
          network.links.push_back(
              {absl::StrCat(from, to), absl::StrCat("n", from), absl::StrCat("n", to), 100, 1 + Below(3)});
      }
    }
    shim_.Send({.moves = {.networks = {network}}});
  }

  void CheckRoom() {
    for (const auto& [name, node] : shim_.nodes) {
      int64_t used = 0;
      for (const auto& [id, task] : shim_.tasks) used += task.node == name ? task.shape->request.front().second : 0;
      EXPECT_EQ(shim_.cluster.UsedOn(name), used) << "room is still reserved on " << name;
    }
  }

  void CheckPlans() {
    std::map<std::string, int> flows;
    for (const auto& [id, ensemble] : shim_.ensembles) {
      const EnsemblePlan& plan = shim_.plans.at(id);
      EXPECT_EQ(plan.state == EnsemblePlan::State::kApplied, plan.message.empty()) << id << ": " << plan.message;
      if (plan.state != EnsemblePlan::State::kApplied) continue;
      for (const WorkloadPlan& workload : plan.workloads)
        EXPECT_NE(shim_.Layout().find(workload.name + "@" + workload.node), std::string::npos) << workload.name;
      const FlowPlan& flow = plan.flows.front();
      EXPECT_TRUE(flow.served) << id;
      EXPECT_LE(flow.delay, ensemble.flows.front().max_delay);
      for (const std::string& link : flow.route.links) EXPECT_EQ(++flows[link], 1) << "link " << link << " is oversold";
    }
  }

  std::mt19937 random_;
  TestShim shim_;
  int count_ = 0;
};

TEST(MoveSimulationTest, NothingIsOverfilledDoubledOrLeakedAndAllComesToRest) {
  int seeds = 300;
  if (const char* given = std::getenv("SEEDS")) {
    ASSERT_TRUE(absl::SimpleAtoi(given, &seeds));
  }
  for (int seed = 1; seed <= seeds && !HasFailure(); ++seed) {
    SCOPED_TRACE(absl::StrCat("seed ", seed));
    Simulation simulation(seed);
    for (int i = 1; i <= 50 * (1 + (seed % 4)); ++i) {
      simulation.Disturb();
      if (i % 40 == 0) simulation.ContinueFromSavedState();
    }
    simulation.CheckAtRest();
  }
}

}  // namespace
}  // namespace berth
