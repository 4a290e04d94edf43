#include "core/replay/rerun.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"

namespace berth::replay {
namespace {

class Rerunner {
 public:
  Rerunner(const Trace& trace, std::shared_ptr<const PartitionConfig> config)
      : trace_(trace), config_(std::move(config)), partition_(trace.options) {
    partition_.SetRecording(false);
    partition_.Open({}).IgnoreError();
  }

  Outcome Run() && {
    if (trace_.steps.empty()) return {};
    now_ = trace_.steps.front().time;
    if (config_) partition_.Configure(config_, "", now_);
    for (const Step& step : trace_.steps) {
      RunUntil(step.time);
      Take(step);
    }
    RunUntil(trace_.end);
    for (const auto& [id, pod] : pods_) Account(id, pod);
    return std::move(outcome_);
  }

 private:
  // One try at a job.
  struct Pod {
    const Job* job = nullptr;
    Nanos asked = 0;
    std::optional<Nanos> started;
    Nanos end = kNever;
    bool evicted = false;
  };
  struct GangRun {
    std::optional<GangSpec> spec;
    std::map<std::string, uint32_t> finished;  // By group.
    uint32_t pods = 0;
    bool removed = false;  // In the recording. Here it stays until its pods are gone.
  };

  void RunUntil(Nanos time) {
    for (;;) {
      EndDuePods();
      if (deciding_ && partition_.HasWork(now_)) {
        partition_.Work(now_);
        CarryOut(partition_.TakeDecisions());
        continue;
      }
      if (now_ >= time) return;
      const Nanos next = std::min(
          {time, ends_.empty() ? kNever : ends_.begin()->first, deciding_ ? partition_.NextDeadline() : kNever});
      const State& state = partition_.state();
      for (const Totals::Entry& entry : state.capacity) {
        outcome_.capacity[state.resources[entry.resource].name] +=
            static_cast<double>(entry.value) * static_cast<double>(next - now_);
      }
      now_ = next;
    }
  }

  void Take(const Step& step) {
    deciding_ = step.deciding;
    if (step.configuration && !config_) {
      partition_.Configure(step.configuration->config, step.configuration->problem, now_);
    }
    Batch batch = step.batch;
    for (GangSpec& gang : std::exchange(batch.gangs, {})) {
      GangRun& run = gangs_[gang.id];
      run.spec = std::move(gang);
      Declare(run, batch);
    }
    for (; arrived_ < step.arrived_jobs; ++arrived_) Submit(trace_.jobs[arrived_], trace_.jobs[arrived_].spec, batch);
    for (const std::string& id : std::exchange(batch.removed_gangs, {})) {
      gangs_[id].removed = true;
      RemoveIfDone(id, batch);
    }
    Apply(std::move(batch));
  }

  void Apply(Batch batch) {
    partition_.Apply(std::move(batch), now_);
    CarryOut(partition_.TakeDecisions());
  }

  static void Declare(const GangRun& gang, Batch& batch) {
    if (!gang.spec) return;
    for (GroupSpec& group : batch.gangs.emplace_back(*gang.spec).groups) {
      if (const auto found = gang.finished.find(group.name); found != gang.finished.end())
        group.finished += found->second;
    }
  }

  void RemoveIfDone(const std::string& gang, Batch& batch) {
    if (!gangs_[gang].removed || gangs_[gang].pods > 0) return;
    batch.removed_gangs.push_back(gang);
    gangs_.erase(gang);
  }

  void Submit(const Job& job, TaskSpec spec, Batch& batch) {
    const auto [entry, is_new] = pods_.try_emplace(spec.id, Pod{.job = &job, .asked = now_});
    if (!is_new) return;
    if (!spec.gang.empty()) ++gangs_[spec.gang].pods;
    SetEnd(spec.id, entry->second, job.gone_at);
    if (!spec.node.empty()) Start(spec.id, entry->second);
    batch.tasks.push_back(std::move(spec));
  }

  void SetEnd(const std::string& id, Pod& pod, Nanos end) {
    ends_.erase({pod.end, id});
    pod.end = end;
    if (end != kNever) ends_.emplace(end, id);
  }

  void Start(const std::string& id, Pod& pod) {
    pod.started = now_;
    SetEnd(id, pod, std::min(pod.job->gone_at, Clamp(Sum{now_} + pod.job->duration)));
  }

  void CarryOut(const Decisions& decisions) {
    for (const Placement& placement : decisions.placements) {
      Start(placement.ask, pods_.at(placement.ask));
      ++outcome_.queues[placement.queue].started;
    }
    Batch batch;
    for (const Disruption& disruption : decisions.disruptions) {
      for (const std::string& victim : disruption.victims) Evict(victim, batch);
    }
    if (!batch.tasks.empty()) Apply(std::move(batch));
  }

  void Evict(const std::string& id, Batch& batch) {
    Pod& pod = pods_.at(id);
    if (std::exchange(pod.evicted, true)) return;
    ++QueueOutcome(id).evictions;
    SetEnd(id, pod, std::min(pod.end, now_ + trace_.mean_grace));
    const State& state = partition_.state();
    TaskSpec& ending = batch.tasks.emplace_back(pod.job->spec);
    ending.id = id;
    ending.node = state.nodes[state.tasks[state.tasks.Find(id)].node].name;
    ending.end_time = pod.end;
    if (!pod.job->returns) return;
    TaskSpec again = pod.job->spec;
    again.id = absl::StrCat(again.id, "#", ++returned_);
    again.node.clear();
    again.create_time = now_;
    again.end_time = 0;
    Submit(*pod.job, std::move(again), batch);
  }

  void EndDuePods() {
    Batch batch;
    std::set<std::string> gangs;
    for (; !ends_.empty() && ends_.begin()->first <= now_; ends_.erase(ends_.begin())) {
      const std::string& id = batch.releases.emplace_back(ends_.begin()->second);
      const Pod pod = pods_.extract(id).mapped();
      Account(id, pod);
      const TaskSpec& spec = pod.job->spec;
      if (spec.gang.empty()) continue;
      gangs.insert(spec.gang);
      --gangs_[spec.gang].pods;
      if (pod.started && !pod.evicted) ++gangs_[spec.gang].finished[spec.group];
    }
    for (const std::string& gang : gangs) {
      Declare(gangs_[gang], batch);
      RemoveIfDone(gang, batch);
    }
    if (!batch.releases.empty()) Apply(std::move(batch));
  }

  Outcome::OfQueue& QueueOutcome(const std::string& id) {
    const State& state = partition_.state();
    const TaskId task = state.tasks.Find(id);
    const QueueId queue = task ? QueueOf(state, task) : QueueId{};
    return outcome_.queues[queue ? state.queues[queue].name : ""];
  }

  void Account(const std::string& id, const Pod& pod) {
    const TaskSpec& spec = pod.job->spec;
    const bool was_found_running = id == spec.id && !spec.node.empty();
    if (was_found_running && spec.application.empty()) return;
    Outcome::OfQueue& queue = QueueOutcome(id);
    if (!was_found_running) queue.waits.push_back(pod.started.value_or(now_) - pod.asked);
    if (!pod.started) return;
    for (const auto& [resource, amount] : spec.shape->request) {
      queue.use[resource] += static_cast<double>(amount) * static_cast<double>(now_ - *pod.started);
    }
  }

  const Trace& trace_;
  const std::shared_ptr<const PartitionConfig> config_;
  Partition partition_;
  Nanos now_ = 0;
  bool deciding_ = false;
  size_t arrived_ = 0;
  uint64_t returned_ = 0;
  std::map<std::string, Pod> pods_;
  std::set<std::pair<Nanos, std::string>> ends_;
  std::map<std::string, GangRun> gangs_;
  Outcome outcome_;
};

}  // namespace

Outcome Rerun(const Trace& trace, const std::shared_ptr<const PartitionConfig>& config) {
  return Rerunner(trace, config).Run();
}

}  // namespace berth::replay
