#include "core/sim/gang_simulation.h"

#include <algorithm>
#include <utility>

#include "core/engine/partition.h"
#include "core/journal/image.h"
#include "core/sim/checker.h"
#include "core/sim/gang_checker.h"
#include "core/sim/generator.h"
#include "core/text/refusal_text.h"

namespace berth::sim {
namespace {

constexpr int kSteps = 150;
constexpr size_t kNodeNames = 10;
constexpr size_t kMostJobs = 8;
constexpr size_t kMostTasks = 60;

class GangSimulation {
 public:
  explicit GangSimulation(uint64_t seed) : dice_(seed), with_relations_(dice_.OneIn(2)) {}

  std::vector<std::string> Run() {
    Configure();
    for (int i = 0; i < 4; ++i) shapes_.push_back(dice_.MakeAnyShape(kNodeNames, with_relations_));
    for (const int64_t cpu : {500, 1000, 2000}) shapes_.push_back(MakeShape({{"cpu", cpu}, {"pods", 1}}));
    for (int i = 0; i < 6; ++i) PutNode();
    Reconnect();
    for (int step = 0; step < kSteps; ++step) {
      for (int i = 1 + dice_.Below(3); i > 0; --i) Change();
      dice_.OneIn(3) ? Slice() : Rest();
    }
    Drain();
    world_ = {.now = world_.now};
    jobs_.clear();
    Reconnect();
    partition_.Configure(
        std::make_shared<const PartitionConfig>(PartitionConfig{.root = {.name = "root", .parent = true}}), "",
        world_.now);
    Rest();
    CheckNothingIsLeft(partition_.state());
    return std::move(history_);
  }

 private:
  void Change() {
    const int roll = dice_.Below(100);
    if (roll < 14) return AddJob();
    if (roll < 36) return AddMembers();
    if (roll < 46) return AddPlainTask();
    if (roll < 62) return EndTask();
    if (roll < 68) return jobs_.empty() ? void() : EndJob(dice_.Pick(jobs_).first);
    if (roll < 76) return PutNode();
    if (roll < 78) return RemoveNode();
    if (roll < 88) return Answer(true);
    if (roll < 91) return Reconnect();
    if (roll < 92) return Configure();
    if (roll < 93) return Restart();
    if (roll < 94) return void(partition_ = journal::LoadImage(journal::SaveImage(Partition(partition_))).value());
    world_.now += (1 + dice_.Below(dice_.OneIn(4) ? 700 : 40)) * kSecond;
  }

  void Apply(Batch batch) { partition_.Apply(std::move(batch), world_.now); }

  void Configure() { partition_.Configure(world_.config = dice_.MakeConfig(), "", world_.now); }

  void PutNode() {
    const NodeSpec node = dice_.MakeNode(dice_.Name("n", kNodeNames));
    Apply({.nodes = {world_.nodes[node.name] = node}});
  }

  void RemoveNode() {
    if (world_.nodes.empty()) return;
    const std::string name = dice_.Pick(world_.nodes).first;
    world_.nodes.erase(name);
    Apply({.removed_nodes = {name}});
  }

  Labels AnyLabels() { return {{"role", dice_.Name("r", 4)}}; }

  void AddJob() {
    if (jobs_.size() >= kMostJobs) return;
    const std::string id = "j" + std::to_string(++last_id_);
    GangSpec gang{.id = id,
                  .application = id,
                  .scope = dice_.Name("s", 2),
                  .priority = dice_.Below(3),
                  .create_time = ++world_.now,
                  .packing = static_cast<Packing>(dice_.OneIn(3) ? dice_.Below(4) : 0),
                  .zone_keys = {"zone"},
                  .line = dice_.OneIn(4) ? "line" : "",
                  .wait_timeout = dice_.OneIn(6) ? 100 * kSecond : 0,
                  .fails_on_timeout = dice_.OneIn(2)};
    if (dice_.OneIn(6)) gang.min_resources = {{"cpu", 1000 * (1 + dice_.Below(8))}};
    if (dice_.OneIn(5))
      gang.domain = {{dice_.OneIn(2) ? "zone" : "rack"}, dice_.OneIn(3), dice_.OneIn(2), dice_.OneIn(3)};
    for (int i = dice_.OneIn(3) ? 2 : 1; i > 0; --i) {
      GroupSpec& group = gang.groups.emplace_back(
          GroupSpec{.name = std::to_string(i), .min = 1U + dice_.Below(4), .labels = AnyLabels()});
      if (dice_.OneIn(3)) group.max = group.min + dice_.Below(3);
      if (dice_.OneIn(2)) group.shape = dice_.Pick(shapes_);
    }
    jobs_[id] = {gang};
    ApplicationSpec application = world_.applications[id] = dice_.MakeApplication(id, gang.create_time);
    Apply({.applications = {std::move(application)}, .gangs = {std::move(gang)}});
  }

  void AddTask(TaskSpec task) {
    if (world_.tasks.size() >= kMostTasks) return;
    task.id = "t" + std::to_string(++last_id_);
    task.create_time = ++world_.now;
    world_.tasks[task.id] = {task};
    Apply({.tasks = {std::move(task)}});
  }

  void AddMembers() {
    if (jobs_.empty()) return;
    const GangSpec& gang = dice_.Pick(jobs_).second.spec;
    const GroupSpec& group = dice_.Pick(gang.groups);
    const auto shape = group.shape && !dice_.OneIn(6) ? group.shape : dice_.Pick(shapes_);
    for (int i = 1 + dice_.Below(group.min); i > 0; --i) {
      AddTask({.application = gang.id,
               .shape = shape,
               .priority = gang.priority,
               .scope = gang.scope,
               .labels = group.labels,
               .gang = gang.id,
               .group = group.name});
    }
  }

  void AddPlainTask() {
    TaskSpec task{
        .shape = dice_.Pick(shapes_), .priority = dice_.Below(4), .scope = dice_.Name("s", 2), .labels = AnyLabels()};
    if (jobs_.empty() || dice_.OneIn(3)) {
      task.node = dice_.Name("n", kNodeNames);
    } else {
      task.application = dice_.Pick(jobs_).first;
    }
    AddTask(std::move(task));
  }

  void EndTask() {
    if (world_.tasks.empty()) return;
    const TaskSpec task = dice_.Pick(world_.tasks).second.spec;
    world_.tasks.erase(task.id);
    Apply({.releases = {task.id}});
    if (task.gang.empty() || task.node.empty() || !dice_.OneIn(5)) return;
    GangSpec& gang = jobs_.at(task.gang).spec;
    GroupSpec& group = *std::ranges::find(gang.groups, task.group, &GroupSpec::name);
    group.finished = std::min(group.finished + 1, group.min);
    Apply({.gangs = {gang}});
  }

  void EndJob(const std::string id) {
    std::erase_if(world_.tasks, [&](const auto& task) { return task.second.spec.application == id; });
    world_.applications.erase(id);
    jobs_.erase(id);
    Apply({.removed_applications = {id}});
  }

  // Binds the placements, and stops the victims.
  void Answer(bool may_fail) {
    Batch batch;
    for (auto& [id, work] : world_.tasks) {
      if (const uint64_t attempt = std::exchange(work.attempt, 0); attempt != 0 && may_fail && dice_.OneIn(10)) {
        batch.failures.push_back({id, attempt, "refused", dice_.OneIn(2)});
        work.spec.node.clear();
      } else if (attempt != 0) {
        batch.confirmations.push_back({id, attempt});
      }
      if (work.disruption != 0) batch.releases.push_back(id);
    }
    for (const std::string& id : batch.releases) world_.tasks.erase(id);
    Apply(std::move(batch));
  }

  void Restart() {
    partition_ = Partition();
    partition_.Configure(world_.config, "", world_.now);
    Reconnect();
  }

  void Reconnect() {
    Expect(partition_.Open({.epoch = ++epoch_, .max_unconfirmed = dice_.OneIn(3) ? 3U : 0U}).ok(),
           "the stream is refused");
    Batch batch{.snapshot_complete = true};
    for (const auto& [name, node] : world_.nodes) batch.nodes.push_back(node);
    for (const auto& [name, application] : world_.applications) batch.applications.push_back(application);
    for (auto& [name, job] : jobs_) {
      GangSpec& gang = batch.gangs.emplace_back(job.spec);
      gang.start_time = job.status.start_time;
      gang.dissolved = job.status.state == GangState::kDissolved;
      for (size_t i = 0; i < job.status.groups.size() && dice_.OneIn(2); ++i)
        gang.groups[i].slots = job.status.groups[i].slots;
      job.status.groups.clear();
    }
    for (auto& [name, work] : world_.tasks) {
      if (std::exchange(work.attempt, 0) != 0 && dice_.OneIn(2)) work.spec.node.clear();
      work.disruption = 0;
      batch.tasks.push_back(work.spec);
    }
    Apply(std::move(batch));
  }

  void Slice() {
    partition_.Work(world_.now, dice_.OneIn(2) ? 300 : Partition::kSliceEffort);
    CheckFreeRoom(partition_);
    const Decisions decisions = partition_.TakeDecisions();
    for (const Placement& placement : decisions.placements) {
      World::Work& work = world_.tasks.at(placement.ask);
      CheckPlacement(world_, jobs_, work.spec, placement.node);
      work.spec.node = placement.node;
      work.attempt = placement.attempt;
      history_.push_back(placement.ask + "@" + placement.node);
      if (work.spec.gang.empty()) continue;
      const Gang& gang = partition_.state().gangs[partition_.state().gangs.Find(work.spec.gang)];
      Expect(gang.state == GangState::kStarted || gang.state == GangState::kDissolved, placement.ask + " runs loose");
    }
    for (const Disruption& disruption : decisions.disruptions) {
      for (const std::string& victim : disruption.victims) {
        world_.tasks.at(victim).disruption = disruption.id;
        history_.push_back("-" + victim);
      }
    }
    for (const GangStatus& status : decisions.gangs) jobs_.at(status.id).status = status;
    for (const events::Batch::Piece& piece : decisions.events.pieces()) {
      events::Record record;
      events::Unpack(piece.bytes, record, [&](const events::Record& each) {
        if (each.kind.detail == events::Detail::kGangStarted)
          CheckStartsWhole(partition_.state(), jobs_.at(std::string(each.subjects.task)));
      });
    }
    ++world_.now;
  }

  void Rest() {
    for (int round = 0, slices = 0; round < 3; ++round, world_.now += kSecond / 2) {
      for (; partition_.HasWork(world_.now); Slice()) Expect(++slices < 5000, "the engine does not come to rest");
    }
    const uint32_t window = partition_.session().max_unconfirmed;
    const bool is_blocked = window != 0 && partition_.state().unconfirmed >= window;
    if (!is_blocked && partition_.NextDeadline() > world_.now + kSecond)
      CheckGangsAtRest(world_, jobs_, partition_.state());
  }

  // Ends whatever has started until nothing more does. What waits then would wait on an empty cluster too.
  void Drain() {
    for (int idle = 0; idle < 3; ++idle) {
      Answer(false);
      world_.now += 60 * kSecond;
      Rest();
      for (const auto& [name, job] : Jobs(jobs_)) {
        if (job.status.state == GangState::kWaiting) continue;
        EndJob(name);
        idle = 0;
      }
      for (const auto& [id, work] : std::map(world_.tasks)) {
        if (work.spec.node.empty() || !work.spec.gang.empty()) continue;
        world_.tasks.erase(id);
        Apply({.releases = {id}});
        idle = 0;
      }
    }
    // A deadlock would show as a gang that starts once it is alone. A hold has an end, and an application whose plain
    // tasks have run keeps its place under a limit.
    for (const auto& [name, job] : jobs_) {
      if (holds() || std::ranges::count(job.status.refusals, Rule::kApplicationLimit, &Refusal::rule) > 0) continue;
      Partition alone = partition_;
      Batch others;
      for (const auto& [other, its] : jobs_) {
        if (other != name) others.removed_applications.push_back(other);
      }
      alone.Apply(std::move(others), world_.now);
      while (alone.HasWork(world_.now)) alone.Work(world_.now);
      Expect(alone.state().gangs[alone.state().gangs.Find(name)].state != GangState::kStarted,
             name + " waits for other gangs that wait: " + Why(name));
    }
  }

  [[nodiscard]] bool holds() const {
    const State& state = partition_.state();
    for (const QuotaId id : state.quotas) {
      if (!state.quotas[id].load.reserved.empty()) return true;
    }
    return false;
  }

  [[nodiscard]] std::string Why(const std::string& name) const {
    const Refusals& refusals = jobs_.at(name).status.refusals;
    const bool is_in_line = !refusals.empty() && refusals.front().rule == Rule::kGangAhead;
    return DescribeRefusals(refusals) + (is_in_line ? " " + Why(refusals.front().subject) : "");
  }

  Generator dice_;
  bool with_relations_;
  std::vector<std::shared_ptr<const ShapeSpec>> shapes_;
  World world_;
  Jobs jobs_;
  Partition partition_;
  uint64_t epoch_ = 0;
  uint64_t last_id_ = 0;
  std::vector<std::string> history_;
};

}  // namespace

std::vector<std::string> SimulateGangs(uint64_t seed) { return GangSimulation(seed).Run(); }

}  // namespace berth::sim
