#include "core/sim/simulation.h"

#include <algorithm>

#include "core/sim/checker.h"
#include "core/sim/generator.h"
#include "core/sim/reference_scheduler.h"

namespace berth::sim {
namespace {

constexpr int kSteps = 250;
constexpr size_t kApplicationNames = 10;
constexpr size_t kMostTasks = 150;

class Simulation {
 public:
  explicit Simulation(uint64_t seed)
      : dice_(seed),
        order_{.policy = dice_.OneIn(2) ? NodeOrder::Policy::kSpread : NodeOrder::Policy::kBinPack},
        // Some clusters span several blocks, and are large enough for the index to give way to the scan.
        node_names_(dice_.OneIn(6) ? 250 : 3 + dice_.Below(20)),
        partition_(order_) {
    for (int i = 2 + dice_.Below(20); i > 0; --i) shapes_.push_back(dice_.MakeAnyShape(node_names_));
  }

  std::vector<std::string> Run() {
    Reconnect();
    ChangeNodes(node_names_);
    for (int step = 0; step < kSteps; ++step) {
      Act();
      // Some inputs arrive in the middle of the engine's work.
      for (int slices = dice_.Below(4); slices > 0; --slices) Work(1 + dice_.Below(400));
      if (dice_.OneIn(3)) Settle();
      if (dice_.OneIn(25)) Rest();
      CheckBooks(world_, partition_.state());
    }
    Rest();
    world_ = {.now = world_.now};
    Reconnect();
    CheckNothingIsLeft(partition_.state());
    return placements_;
  }

 private:
  void Act() {
    world_.now += dice_.Below(300) * (kSecond / 1000);
    const int roll = dice_.Below(100);
    if (roll < 27) return Arrive();
    if (roll < 47) return AnswerPlacements();
    if (roll < 65) return EndTasks();
    if (roll < 75) return ChangeNodes(dice_.OneIn(8) ? 60 : 1);
    if (roll < 83) return ChangeApplication();
    if (roll < 90) return RunWithoutAsking();
    if (roll < 96) return EditTask();
    if (roll < 98) return Reconnect();
    // A copy must carry on exactly as the original would.
    partition_ = Partition(partition_);
  }

  void Send(Batch batch) {
    Decisions out;
    partition_.Apply(std::move(batch), world_.now, out);
    Expect(out.rejections.empty(), "good input was rejected");
  }

  TaskSpec NewTask() {
    ++serial_;
    return {.id = "t" + std::to_string(serial_),
            .application = dice_.Name("app", kApplicationNames),
            .shape = dice_.Pick(shapes_),
            .priority = dice_.OneIn(4) ? dice_.Below(3) - 1 : 0,
            .create_time = (dice_.Below(5) * kSecond) + serial_,
            .labels = {{"role", dice_.Name("r", 3)}}};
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
    world_.tasks[task.id] = {task};
    Send({.tasks = {task}});
  }

  void EditTask() {
    if (world_.tasks.empty()) return;
    World::Work& work = dice_.Pick(world_.tasks).second;
    work.spec.shape = dice_.Pick(shapes_);
    work.spec.priority = dice_.Below(2);
    TaskSpec sent = work.spec;
    if (work.attempt != 0) sent.node.clear();
    Send({.tasks = {sent}});
  }

  void AnswerPlacements() {
    Batch batch;
    for (auto& [id, work] : world_.tasks) {
      if (work.attempt == 0 || dice_.OneIn(4)) continue;
      if (dice_.OneIn(10)) {
        batch.failures.push_back({id, work.attempt + 1, "about another attempt"});
      } else if (!dice_.OneIn(4)) {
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

  void ChangeApplication() {
    const std::string id = dice_.Name("app", kApplicationNames);
    if (dice_.OneIn(6)) {
      world_.applications.erase(id);
      std::erase_if(world_.tasks, [&](const auto& task) { return task.second.spec.application == id; });
      Send({.removed_applications = {id}});
    } else {
      Send({.applications = {world_.applications[id] = {id, dice_.Name("team", 4), "", ++serial_}}});
    }
  }

  // The stream breaks, perhaps with the core, and the world moves on unseen before the next snapshot.
  void Reconnect() {
    partition_.Close();
    const bool core_restarts = dice_.OneIn(2) && !world_.tasks.empty();
    if (core_restarts) partition_ = Partition(order_);
    std::erase_if(world_.tasks, [&](const auto&) { return dice_.OneIn(10); });
    std::erase_if(world_.nodes, [&](const auto&) { return dice_.OneIn(20); });
    std::erase_if(world_.applications, [&](const auto&) { return dice_.OneIn(20); });
    told_.clear();
    session_ = {.epoch = session_.epoch + dice_.Below(2),
                .max_unconfirmed = dice_.OneIn(2) ? 0U : 1U + dice_.Below(20)};
    Expect(partition_.Open(session_).ok(), "a newer stream was refused");

    std::vector<Batch> parts(3);
    for (const auto& [name, node] : world_.nodes) dice_.Pick(parts).nodes.push_back(node);
    for (const auto& [id, application] : world_.applications) dice_.Pick(parts).applications.push_back(application);
    for (auto& [id, work] : world_.tasks) {
      if (std::exchange(work.attempt, 0) != 0 && dice_.OneIn(2)) work.spec.node.clear();
      if (core_restarts) work = {work.spec};
      dice_.Pick(parts).tasks.push_back(work.spec);
    }
    for (Batch& part : parts) {
      Send(std::move(part));
      Expect(!partition_.HasWork(world_.now), "the engine works before the snapshot is complete");
    }
    Send({.snapshot_complete = true});
  }

  [[nodiscard]] bool WindowIsFull() const {
    return session_.max_unconfirmed != 0 && Recount(world_).unconfirmed >= session_.max_unconfirmed;
  }

  void Work(int64_t effort) {
    Decisions out;
    partition_.Work(world_.now, out, effort);
    for (const Waiting& waiting : out.waiting) {
      for (const std::string& ask : waiting.asks) told_[ask] = waiting.refusals;
    }
    for (const Placement& placement : out.placements) {
      CheckPlacement(world_, placement);
      Expect(!WindowIsFull(), "too many placements are unconfirmed");
      const std::string& made = placements_.emplace_back(placement.ask + "@" + placement.node);
      const std::string wanted = NextPlacement(world_, order_);
      Expect(made == wanted, std::string("the engine placed ").append(made).append(", the reference ").append(wanted));
      world_.tasks[placement.ask].spec.node = placement.node;
      world_.tasks[placement.ask].attempt = placement.attempt;
      told_.erase(placement.ask);
    }
  }

  void Settle() {
    for (int slices = 0; partition_.HasWork(world_.now); ++slices) {
      Expect(slices < 10'000, "the engine never comes to rest");
      Work(1 + dice_.Below(5000));
    }
    if (WindowIsFull()) return;
    const std::string missed = NextPlacement(world_, order_);
    Expect(missed.empty(), "the engine rests although it could place " + missed);
  }

  // Lets every deadline pass.
  void Rest() {
    Settle();
    for (int wakes = 0; partition_.NextDeadline() != kNever; ++wakes) {
      Expect(wakes < 1000, "the engine keeps waking without input");
      world_.now = partition_.NextDeadline();
      Settle();
    }
    CheckReasons(world_, partition_, told_);
  }

  Generator dice_;
  NodeOrder order_;
  size_t node_names_;
  std::vector<std::shared_ptr<const ShapeSpec>> shapes_;
  World world_;
  Partition partition_;
  Session session_{.epoch = 1};
  int64_t serial_ = 0;
  std::map<std::string, Refusals> told_;
  std::vector<std::string> placements_;
};

}  // namespace

std::vector<std::string> Simulate(uint64_t seed) { return Simulation(seed).Run(); }

}  // namespace berth::sim
