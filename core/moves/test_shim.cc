#include "core/moves/test_shim.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/check.h"

namespace berth {
namespace {

using Step = MigrationReport::Step;

bool IsCopyOf(const TaskSpec& task, const std::string& ensemble, const std::string& workload) {
  return task.mobility && task.mobility->ensemble == ensemble && task.mobility->workload == workload;
}

}  // namespace

WorkloadSpec TestWorkload(std::string name, int64_t cpus, const std::map<std::string, double>& scores, Moving moving) {
  WorkloadSpec workload{.shape = MakeShape({{"cpu", cpus * 1000}}), .labels = {{"name", name}}, .moving = moving};
  workload.name = std::move(name);
  for (const auto& [node, score] : scores) workload.scores.emplace_back(node, std::llround(score * kWholeScore));
  return workload;
}

TaskSpec TestMovable(std::string id, int64_t cpus, std::string node) {
  TaskSpec task = TestAllocation(std::move(id), cpus, std::move(node), "app");
  task.mobility = std::make_shared<Mobility>(Mobility{.owner = task.id, .movable = true});
  return task;
}

TestShim::TestShim(std::string config, PartitionOptions options)
    : cluster(config, options), config_(std::move(config)), options_(options) {
  Send({.applications = {TestApplication("app", "a")}});
}

void TestShim::Note(const Batch& batch) {
  for (const NodeSpec& node : batch.nodes) nodes[node.name] = node;
  applications_.insert(applications_.end(), batch.applications.begin(), batch.applications.end());
  for (const TaskSpec& task : batch.tasks) tasks[task.id] = task;
  for (const std::string& id : batch.releases) tasks.erase(id);
  for (const std::string& name : batch.removed_nodes) nodes.erase(name);
  for (const NetworkSpec& network : batch.moves.networks) networks[network.name] = network;
  for (const std::string& name : batch.moves.removed_networks) networks.erase(name);
  for (const EnsembleSpec& ensemble : batch.moves.ensembles) ensembles[ensemble.id] = ensemble;
  for (const std::string& id : batch.moves.removed_ensembles) {
    ensembles.erase(id);
    plans.erase(id);
  }
  for (const MigrationReport& report : batch.moves.reports) {
    if (report.step >= Step::kDone) moves.erase(report.id);
  }
}

void TestShim::Send(Batch batch) {
  Note(batch);
  cluster.Send(std::move(batch));
  Listen();
}

void TestShim::Pass(Nanos span) {
  cluster.Pass(span);
  Listen();
}

void TestShim::CheckPlacement(const TaskSpec& task) {
  const NodeSpec& node = nodes.at(task.node);
  int64_t used = 0;
  for (const auto& [id, other] : tasks) {
    if (other.node == task.node) used += other.shape->request.front().second;
    const WorkloadSpec* workload = task.mobility ? Find(task.mobility->ensemble, task.mobility->workload) : nullptr;
    if (workload != nullptr && workload->moving != Moving::kOverlapping && id != task.id && !other.node.empty() &&
        IsCopyOf(other, task.mobility->ensemble, workload->name))
      faults.push_back(absl::StrCat(task.id, " runs beside ", id));
  }
  if (used > node.capacity.front().second) faults.push_back(absl::StrCat(task.id, " overfills ", node.name));
  if (node.cordoned) faults.push_back(absl::StrCat(task.id, " is placed on the cordoned ", node.name));
}

void TestShim::Listen() {
  Decisions said = std::exchange(cluster.said, {});
  Batch answer;
  for (const Placement& placement : said.placements) {
    TaskSpec& task = tasks.at(placement.ask);
    task.node = placement.node;
    task.application = placement.application;
    CheckPlacement(task);
    answer.confirmations.push_back({placement.ask, placement.attempt});
  }
  for (const Migration& migration : said.migrations) {
    answers[migration.id] = migration;
    if (migration.state == Migration::State::kGo) {
      moves[migration.id] = {migration, tasks.at(migration.allocation)};
      begun_.push_back(absl::StrCat(migration.workload.empty() ? migration.allocation : migration.workload, " ",
                                    migration.from, ">", migration.to));
    } else if (moves.contains(migration.id)) {
      moves[migration.id].about.state = migration.state;
    }
  }
  const auto counts = [&](const auto& each) { return !each.second.lost_source; };
  for (auto& [id, move] : moves) move.lost_source |= !nodes.contains(move.about.from);
  if (std::ranges::count_if(moves, counts) > options_.max_concurrent_moves)
    faults.emplace_back("too many migrations are under way");
  for (EnsemblePlan& plan : said.plans) plans[plan.ensemble] = std::move(plan);
  for (const Rejection& rejection : said.rejections) faults.push_back(rejection.reason);
  if (!answer.confirmations.empty()) Send(std::move(answer));
}

MigrationReport TestShim::Describe(const Underway& move) const {
  const auto copy = tasks.find(move.copy);
  return {.id = move.about.id,
          .step = Step::kUnderWay,
          .allocation = move.source.id,
          .to = move.about.to,
          .from = move.about.from,
          .mobility = *move.source.mobility,
          .claimed = copy != tasks.end() && !copy->second.node.empty(),
          .application = move.source.application,
          .request = move.source.shape->request};
}

void TestShim::Reconnect(bool to_new_core) {
  if (to_new_core) {
    const Nanos now = cluster.now + kSecond;
    cluster = TestCluster(config_, options_);
    cluster.now = now;
  }
  Check(cluster.partition.Open({.epoch = ++epoch_}).ok(), "a newer epoch is accepted");
  Batch snapshot{.applications = std::exchange(applications_, {}), .snapshot_complete = true};
  for (const auto& [name, node] : nodes) snapshot.nodes.push_back(node);
  for (const auto& [id, task] : tasks) snapshot.tasks.push_back(task);
  for (const auto& [name, network] : networks) snapshot.moves.networks.push_back(network);
  for (const auto& [id, ensemble] : ensembles) {
    for (FlowSpec& flow : snapshot.moves.ensembles.emplace_back(ensemble).flows) {
      const auto known = std::ranges::find(plans[id].flows, flow.name, &FlowPlan::name);
      if (known != plans[id].flows.end()) flow.route = known->route;
    }
  }
  for (const auto& [id, move] : moves) snapshot.moves.reports.push_back(Describe(move));
  Send(std::move(snapshot));
}

const WorkloadSpec* TestShim::Find(const std::string& ensemble, const std::string& workload) const {
  if (!ensembles.contains(ensemble)) return nullptr;
  const std::vector<WorkloadSpec>& workloads = ensembles.at(ensemble).workloads;
  const auto found = std::ranges::find(workloads, workload, &WorkloadSpec::name);
  return found == workloads.end() ? nullptr : &*found;
}

bool TestShim::HasCopy(const std::string& ensemble, const std::string& workload) const {
  return std::ranges::any_of(tasks, [&](const auto& each) { return IsCopyOf(each.second, ensemble, workload); });
}

void TestShim::Ask(const std::string& ensemble, const std::string& workload, std::string* id) {
  const WorkloadSpec& spec = *Find(ensemble, workload);
  TaskSpec ask = TestAsk(absl::StrCat(workload, "#", ++copies_), 1, ensembles.at(ensemble).application);
  ask.shape = spec.shape;
  ask.labels = spec.labels;
  ask.mobility = std::make_shared<Mobility>(Mobility{ensemble, workload, spec.revision});
  if (id != nullptr) *id = ask.id;
  Send({.tasks = {ask}});
}

bool TestShim::Undo(const std::string& id) {
  const Underway& move = moves.at(id);
  if (!tasks.contains(move.source.id) || tasks[move.source.id].end_time != 0) return false;
  Send({.releases = {move.copy}, .moves = {.reports = {{.id = id, .step = Step::kUndone}}}});
  return true;
}

std::function<void()> TestShim::NextStep(Underway& move) {
  const Migration& about = move.about;
  const auto source = tasks.find(move.source.id);
  const bool has_source = source != tasks.end();
  const bool source_runs = has_source && source->second.end_time == 0;
  for (const auto& [id, task] : tasks) {
    if (!about.ensemble.empty() && id != move.source.id && IsCopyOf(task, about.ensemble, about.workload))
      move.copy = id;
  }
  const bool has_copy = tasks.contains(move.copy);
  const bool copy_runs = has_copy && !tasks[move.copy].node.empty();
  auto finish = [this, id = about.id] { Send({.moves = {.reports = {{.id = id, .step = Step::kDone}}}}); };
  if (source_runs && about.state == Migration::State::kCancelled) return [this, id = about.id] { Undo(id); };
  if (source_runs && (!about.overlaps || copy_runs)) {
    return [this, task = source->second]() mutable {
      task.end_time = cluster.now + (3600 * kSecond);
      Send({.tasks = {task}});
    };
  }
  if (has_source && !source_runs) return [this, id = move.source.id] { Send({.releases = {id}}); };
  if (about.ensemble.empty() && move.copy.empty()) {
    return [this, &move] {
      TaskSpec ask = move.source;
      move.copy = ask.id += "+";
      ask.node.clear();
      Send({.tasks = {ask}});
    };
  }
  if (!has_copy && Find(about.ensemble, about.workload) != nullptr)
    return [this, &move] { Ask(move.about.ensemble, move.about.workload, &move.copy); };
  if (!has_source && (copy_runs || !has_copy || about.state == Migration::State::kCancelled)) return finish;
  return nullptr;
}

std::vector<std::function<void()>> TestShim::Steps() {
  std::vector<std::function<void()>> steps;
  for (const auto& [id, plan] : plans) {
    for (const WorkloadPlan& workload : plan.workloads) {
      if (workload.startable && Find(id, workload.name) != nullptr && !HasCopy(id, workload.name))
        steps.emplace_back([this, ensemble = id, name = workload.name] { Ask(ensemble, name, nullptr); });
    }
  }
  for (auto& [id, move] : moves) {
    if (std::function<void()> step = NextStep(move)) steps.push_back(std::move(step));
  }
  for (const auto& [id, task] : tasks) {
    if (!task.mobility || task.mobility->ensemble.empty()) continue;
    const WorkloadSpec* workload = Find(task.mobility->ensemble, task.mobility->workload);
    if (workload == nullptr || (task.node.empty() && workload->revision != task.mobility->revision))
      steps.emplace_back([this, gone = id] { Send({.releases = {gone}}); });
  }
  return steps;
}

void TestShim::Run() {
  constexpr int kMostSteps = 2000;
  for (int taken = 0; taken < kMostSteps; ++taken) {
    if (Steps().empty()) Pass(kSecond);
    const std::vector<std::function<void()>> steps = Steps();
    if (steps.empty()) return;
    steps.front()();
  }
  faults.emplace_back("it never comes to rest");
}

std::string TestShim::Layout() const {
  std::multiset<std::string> places;
  for (const auto& [id, task] : tasks) {
    if (!task.node.empty()) places.insert(absl::StrCat(id.substr(0, id.find('#')), "@", task.node));
  }
  return absl::StrJoin(places, " ");
}

}  // namespace berth
