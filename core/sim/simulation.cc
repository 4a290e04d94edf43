#include "core/sim/simulation.h"

#include <algorithm>

#include "core/sim/checker.h"
#include "core/sim/generator.h"
#include "core/sim/simulated_shim.h"

namespace berth::sim {
namespace {

constexpr int kSteps = 250;
constexpr size_t kApplicationNames = 10;
constexpr size_t kMostTasks = 150;

class Simulation {
 public:
  explicit Simulation(uint64_t seed)
      : dice_(seed),
        // Some clusters span several blocks, and are large enough for the index to give way to the scan.
        node_names_(dice_.OneIn(6) ? 250 : 3 + dice_.Below(20)) {
    world_.config = dice_.MakeConfig();
    world_.budget = {.id = "budget", .scope = "s0", .selector = {{"role", Operator::kIn, {"r0"}}}, .allowed = 1};
    // The reference is too slow for relations on the large ones.
    const bool with_relations = node_names_ < 100 && !dice_.OneIn(4);
    for (int i = 2 + dice_.Below(20); i > 0; --i) shapes_.push_back(dice_.MakeAnyShape(node_names_, with_relations));
  }

  std::vector<std::string> Run() {
    shim_.Reconnect(true);
    ChangeNodes(node_names_);
    for (int step = 0; step < kSteps; ++step) {
      Act();
      // Some inputs arrive in the middle of the engine's work.
      for (int slices = dice_.Below(4); slices > 0; --slices) shim_.Work(1 + dice_.Below(400));
      if (dice_.OneIn(3)) shim_.Settle();
      if (dice_.OneIn(25)) shim_.Rest();
      CheckBooks(world_, shim_.state());
      shim_.CheckHistory();
    }
    AwaitTheEndOfEvictions();
    world_ = {.config = std::make_shared<const PartitionConfig>(), .budget = world_.budget, .now = world_.now};
    shim_.Reconnect(false);
    CheckNothingIsLeft(shim_.state());
    shim_.CheckHistory();
    return shim_.history();
  }

 private:
  void Act() {
    world_.now += dice_.Below(300) * (kSecond / 1000);
    const int roll = dice_.Below(113);
    if (roll < 27) return Arrive();
    if (roll < 47) return AnswerPlacements(/*faithfully=*/false);
    if (roll < 62) return EndTasks();
    if (roll < 72) return ChangeNodes(dice_.OneIn(8) ? 60 : 1);
    if (roll < 82) return ChangeApplication();
    if (roll < 88) return RunWithoutAsking();
    if (roll < 93) return EditTask();
    if (roll < 105) return AnswerDisruptions();
    if (roll < 107) return Reconnect();
    if (roll < 109) return shim_.ContinueWithACopy();
    if (roll < 112) return ChangeScope();
    world_.config = dice_.MakeConfig();
    shim_.Configure();
  }

  void Send(Batch batch) { shim_.Send(std::move(batch)); }

  TaskSpec NewTask() {
    ++serial_;
    return {.id = "t" + std::to_string(serial_),
            .application = dice_.Name("app", kApplicationNames),
            .shape = dice_.Pick(shapes_),
            .priority = dice_.OneIn(4) ? dice_.Below(3) - 1 : 0,
            .create_time = ((world_.now / kSecond - dice_.Below(3)) * kSecond) + serial_,
            .scope = dice_.OneIn(4) ? "s1" : "s0",
            .labels = {{"role", dice_.Name("r", 4)}},
            .preemption = {dice_.OneIn(10), dice_.OneIn(6), dice_.OneIn(6), dice_.OneIn(25)}};
  }

  void Arrive() {
    Batch batch;
    for (int i = 1 + dice_.Below(8); i > 0 && world_.tasks.size() < kMostTasks; --i) {
      const TaskSpec& ask = batch.tasks.emplace_back(NewTask());
      world_.tasks[ask.id].spec = ask;
    }
    Send(std::move(batch));
  }

  // Foreign work, or ours that was bound by hand, on a node that may be full or unknown.
  void RunWithoutAsking() {
    TaskSpec task = dice_.OneIn(3) && !world_.tasks.empty() ? dice_.Pick(world_.tasks).second.spec : NewTask();
    if (dice_.OneIn(2)) task.application.clear();
    task.node = dice_.Name("n", node_names_);
    task.reserved_node.clear();
    World::Work& work = world_.tasks[task.id];
    work = {.spec = task, .disruption = work.disruption, .leaving_until = work.leaving_until};
    Send({.tasks = {task}});
  }

  void EditTask() {
    if (world_.tasks.empty()) return;
    World::Work& work = dice_.Pick(world_.tasks).second;
    work.spec.shape = dice_.Pick(shapes_);
    work.spec.priority = dice_.Below(2);
    // The budget's count of victims would lag behind a change of theirs.
    if (work.disruption == 0) work.spec.labels = {{"role", dice_.Name("r", 4)}};
    TaskSpec sent = work.spec;
    if (work.attempt != 0) sent.node.clear();
    Send({.tasks = {sent}});
  }

  void AnswerPlacements(bool faithfully) {
    Batch batch;
    for (auto& [id, work] : world_.tasks) {
      if (work.attempt == 0 || (!faithfully && dice_.OneIn(4))) continue;
      if (!faithfully && dice_.OneIn(10)) {
        batch.failures.push_back({id, work.attempt + 1, "about another attempt"});
      } else if (faithfully || !dice_.OneIn(4)) {
        batch.confirmations.push_back({id, std::exchange(work.attempt, 0)});
      } else {
        const bool outdated = dice_.OneIn(2);
        batch.failures.push_back({id, std::exchange(work.attempt, 0), "denied", outdated});
        work.spec.node.clear();
        if (!outdated) work.paused_until = world_.now + (kSecond << std::min(work.failures++, 5));
      }
    }
    Send(std::move(batch));
  }

  // Victims begin to end or are refused, those that are ending may go, and the budget is told anew.
  void AnswerDisruptions() {
    Batch batch;
    std::set<uint64_t> refused;
    for (auto& [id, work] : world_.tasks) {
      if (work.spec.end_time != 0 && dice_.OneIn(2)) batch.releases.push_back(id);
      if (work.disruption == 0) continue;
      if (dice_.OneIn(5) && refused.insert(work.disruption).second)
        batch.disruption_failures.push_back({work.disruption, id});
      work.leaving_until = 0;
      if (refused.contains(std::exchange(work.disruption, 0))) continue;
      work.spec.end_time = world_.now + (dice_.Below(5) * kSecond);
      work.leaving_until = work.spec.end_time + (30 * kSecond);
      batch.tasks.push_back(work.spec);
    }
    for (const std::string& id : batch.releases) world_.tasks.erase(id);
    world_.budget.allowed = dice_.Below(3);
    batch.budgets = {world_.budget};
    Send(std::move(batch));
  }

  // Every victim comes back as a new ask, and nothing else changes.
  void AwaitTheEndOfEvictions() {
    for (int round = 0, quiet = 0; quiet < 3; ++round) {
      Expect(round < 200, "evictions never stop");
      const size_t decided = shim_.history().size();
      AnswerPlacements(/*faithfully=*/true);
      Batch batch;
      for (const auto& [id, work] : world_.tasks) {
        if (work.disruption == 0) continue;
        batch.releases.push_back(id);
        if (work.spec.application.empty()) continue;
        TaskSpec& again = batch.tasks.emplace_back(work.spec);
        again.id = "t" + std::to_string(++serial_);
        again.create_time = (world_.now / kSecond * kSecond) + serial_;
        again.node.clear();
      }
      for (const std::string& id : batch.releases) world_.tasks.erase(id);
      for (const TaskSpec& ask : batch.tasks) world_.tasks[ask.id] = {ask};
      batch.budgets = {world_.budget};
      Send(std::move(batch));
      world_.now += 40 * kSecond;
      shim_.Rest();
      quiet = shim_.history().size() == decided ? quiet + 1 : 0;
    }
  }

  void EndTasks() {
    Batch batch{.releases = {"never seen"}};
    for (int i = 1 + dice_.Below(dice_.OneIn(10) ? 50 : 3); i > 0 && !world_.tasks.empty(); --i) {
      world_.tasks.erase(batch.releases.emplace_back(dice_.Pick(world_.tasks).first));
    }
    Send(std::move(batch));
  }

  void ChangeNodes(size_t count) {
    for (size_t i = 0; i < count; ++i) {
      const std::string name = dice_.Name("n", node_names_);
      if (dice_.OneIn(5)) {
        world_.nodes.erase(name);
        Send({.removed_nodes = {name}});
      } else {
        Send({.nodes = {world_.nodes[name] = dice_.MakeNode(name)}});
      }
    }
  }

  void ChangeScope() {
    const std::string name = dice_.Name("s", 2);
    if (dice_.OneIn(4)) {
      world_.scopes.erase(name);
      Send({.removed_scopes = {name}});
    } else {
      Send({.scopes = {{name, world_.scopes[name] = {{"team", dice_.Name("t", 2)}}}}});
    }
  }

  void ChangeApplication() {
    const std::string id = dice_.Name("app", kApplicationNames);
    if (dice_.OneIn(6)) {
      world_.applications.erase(id);
      std::erase_if(world_.tasks, [&](const auto& task) { return task.second.spec.application == id; });
      Send({.removed_applications = {id}});
      return;
    }
    const bool holds_room = std::ranges::any_of(world_.tasks, [&](const auto& task) {
      const TaskSpec& spec = task.second.spec;
      return spec.application == id && !(spec.node + spec.reserved_node).empty();
    });
    if (!holds_room || !world_.applications.contains(id))
      world_.applications[id] = dice_.MakeApplication(id, ++serial_);
    Send({.applications = {world_.applications[id]}});
  }

  // The stream breaks, perhaps with the core, and the world moves on unseen before the next snapshot.
  void Reconnect() {
    std::erase_if(world_.tasks, [&](const auto&) { return dice_.OneIn(10); });
    std::erase_if(world_.nodes, [&](const auto&) { return dice_.OneIn(20); });
    std::erase_if(world_.applications, [&](const auto&) { return dice_.OneIn(20); });
    std::erase_if(world_.scopes, [&](const auto&) { return dice_.OneIn(5); });
    shim_.Reconnect(dice_.OneIn(2));
  }

  Generator dice_;
  size_t node_names_;
  std::vector<std::shared_ptr<const ShapeSpec>> shapes_;
  World world_;
  SimulatedShim shim_{world_, dice_};
  int64_t serial_ = 0;
};

}  // namespace

std::vector<std::string> Simulate(uint64_t seed) { return Simulation(seed).Run(); }

}  // namespace berth::sim
