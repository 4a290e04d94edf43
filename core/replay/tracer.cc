#include "core/replay/tracer.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace berth::replay {

void Tracer::Known::See(const std::string& name) {
  names.insert(name);
  unseen.erase(name);
}

void Tracer::Known::Remove(std::vector<std::string>& removed, bool with_unseen) {
  if (with_unseen) removed.insert(removed.end(), unseen.begin(), unseen.end());
  for (const std::string& name : removed) {
    names.erase(name);
    unseen.erase(name);
  }
}

Step& Tracer::StepAt(Nanos now) {
  return trace_.steps.emplace_back(Step{.time = now, .deciding = deciding_, .arrived_jobs = trace_.jobs.size()});
}

void Tracer::Add(journal::Input input, const Decisions& decisions, Nanos now) {
  if (const auto* created = std::get_if<journal::Created>(&input)) {
    trace_.options = created->options;
    deciding_ = false;
  } else if (auto* configured = std::get_if<journal::Configured>(&input)) {
    StepAt(now).configuration = std::move(*configured);
  } else if (const auto* opened = std::get_if<journal::Opened>(&input)) {
    Open(opened->session, now);
  } else if (std::holds_alternative<journal::Closed>(input)) {
    deciding_ = false;
    StepAt(now);
  } else if (auto* applied = std::get_if<journal::Applied>(&input)) {
    Apply(std::move(applied->batch), now);
  }
  Note(decisions, now);
}

void Tracer::Open(const Session& session, Nanos now) {
  in_snapshot_ = session.epoch != 0;
  dry_run_ = session.dry_run;
  deciding_ = !in_snapshot_;
  StepAt(now);
  if (!in_snapshot_) return;
  for (Known* known : {&nodes_, &gangs_, &budgets_, &scopes_}) known->unseen = known->names;
  for (const auto& [id, task] : tasks_) unseen_tasks_.insert(id);
}

void Tracer::Apply(Batch batch, Nanos now) {
  const bool ends_snapshot = batch.snapshot_complete && std::exchange(in_snapshot_, false);
  deciding_ |= ends_snapshot;
  Batch scenery{.nodes = std::move(batch.nodes),
                .applications = std::move(batch.applications),
                .removed_nodes = std::move(batch.removed_nodes),
                .budgets = std::move(batch.budgets),
                .removed_budgets = std::move(batch.removed_budgets),
                .scopes = std::move(batch.scopes),
                .removed_scopes = std::move(batch.removed_scopes)};
  for (const NodeSpec& node : scenery.nodes) nodes_.See(node.name);
  for (const BudgetSpec& budget : scenery.budgets) budgets_.See(budget.id);
  for (const ScopeSpec& scope : scenery.scopes) scopes_.See(scope.name);
  for (ApplicationSpec& application : scenery.applications) {
    application.recorded_queue = first_queues_.try_emplace(application.id, application.recorded_queue).first->second;
  }
  for (GangSpec& gang : batch.gangs) AddGang(std::move(gang), scenery);
  for (TaskSpec& task : batch.tasks) AddTask(std::move(task), now);

  for (const std::string& application : batch.removed_applications) {
    first_queues_.erase(application);
    const auto tasks = tasks_of_.find(application);
    if (tasks != tasks_of_.end())
      batch.releases.insert(batch.releases.end(), tasks->second.begin(), tasks->second.end());
    for (const auto& [id, gang] : first_gangs_) {
      if (gang.application == application) batch.removed_gangs.push_back(id);
    }
  }
  if (ends_snapshot) batch.releases.insert(batch.releases.end(), unseen_tasks_.begin(), unseen_tasks_.end());
  for (const std::string& id : batch.releases) EndTask(id, now);
  for (const DisruptionFailure& failure : batch.disruption_failures) {
    for (auto& [id, task] : tasks_) {
      if (task.disruption == failure.disruption) Spare(task);
    }
  }
  gangs_.Remove(batch.removed_gangs, ends_snapshot);
  for (const std::string& id : batch.removed_gangs) {
    if (first_gangs_.erase(id) == 0) continue;
    scenery.removed_gangs.push_back(NameOfGang(id));
    ++gang_lives_[id];
  }
  nodes_.Remove(scenery.removed_nodes, ends_snapshot);
  budgets_.Remove(scenery.removed_budgets, ends_snapshot);
  scopes_.Remove(scenery.removed_scopes, ends_snapshot);
  StepAt(now).batch = std::move(scenery);
}

std::string Tracer::NameOfGang(const std::string& id) { return absl::StrCat(id, "#", gang_lives_[id]); }

// How far a gang has come follows from decisions, so only what it began with is kept.
void Tracer::AddGang(GangSpec gang, Batch& scenery) {
  gangs_.See(gang.id);
  const GangSpec& first = first_gangs_.try_emplace(gang.id, gang).first->second;
  gang.start_time = first.start_time;
  gang.dissolved = first.dissolved;
  for (GroupSpec& group : gang.groups) {
    const auto found = std::ranges::find(first.groups, group.name, &GroupSpec::name);
    const GroupSpec before = found == first.groups.end() ? GroupSpec() : *found;
    group.finished = before.finished;
    group.timed_out = before.timed_out;
    group.slots = before.slots;
  }
  gang.id = NameOfGang(gang.id);
  scenery.gangs.push_back(std::move(gang));
}

void Tracer::AddTask(TaskSpec task, Nanos now) {
  if (!task.shape) return;
  const bool is_new_stream = unseen_tasks_.erase(task.id) > 0;
  const auto [found, is_new] = tasks_.try_emplace(task.id);
  Live& live = found->second;
  if (!is_new) return UpdateTask(live, std::move(task), is_new_stream, now);
  tasks_of_[task.application].insert(task.id);
  if (!task.node.empty()) live.started = now;
  const auto missed = task.node.empty() ? missed_.find({task.application, task.shape->key}) : missed_.end();
  if (missed != missed_.end()) {
    live.job = missed->second.front();
    trace_.jobs[live.job].returns = true;
    missed->second.pop_front();
    if (missed->second.empty()) missed_.erase(missed);
    return;
  }
  live.job = trace_.jobs.size();
  if (!task.gang.empty()) task.gang = NameOfGang(task.gang);
  task.mobility = nullptr;
  task.reserved_node.clear();
  trace_.jobs.push_back({.spec = std::move(task), .arrival = now});
}

void Tracer::UpdateTask(Live& live, TaskSpec task, bool is_new_stream, Nanos now) {
  if (task.node.empty()) {
    // Its owner may have mended it, as with a toleration.
    if (!live.started) trace_.jobs[live.job].spec.shape = std::move(task.shape);
    return;
  }
  Start(live, now);
  if (task.end_time != 0) live.disruption = 0;
  if (is_new_stream) Spare(live);
}

void Tracer::Spare(Live& task) {
  if (std::exchange(task.disruption, 0) == 0) return;
  task.evicted.reset();
  --trace_.evictions;
  Job& job = trace_.jobs[task.job];
  job.returns = true;
  const auto missed = missed_.find({job.spec.application, job.spec.shape->key});
  if (missed != missed_.end() && std::erase(missed->second, task.job) > 0 && missed->second.empty())
    missed_.erase(missed);
}

void Tracer::Start(Live& task, Nanos now) {
  if (task.started) return;
  task.started = now;
  ++trace_.started;
}

void Tracer::EndTask(const std::string& id, Nanos now) {
  const auto found = tasks_.find(id);
  if (found == tasks_.end()) return;
  const Live task = found->second;
  Job& job = trace_.jobs[task.job];
  if (task.evicted) {
    grace_ += now - *task.evicted;
    ++ended_victims_;
  } else if (task.started) {
    job.duration = now - *task.started;
  } else {
    job.gone_at = now;
  }
  std::set<std::string>& siblings = tasks_of_[job.spec.application];
  if (siblings.erase(id); siblings.empty()) tasks_of_.erase(job.spec.application);
  unseen_tasks_.erase(id);
  tasks_.erase(found);
}

void Tracer::Note(const Decisions& decisions, Nanos now) {
  for (const Placement& placement : decisions.placements) {
    if (const auto task = tasks_.find(placement.ask); task != tasks_.end()) Start(task->second, now);
  }
  if (dry_run_) return;
  for (const Disruption& disruption : decisions.disruptions) {
    for (const std::string& victim : disruption.victims) {
      const auto task = tasks_.find(victim);
      if (task == tasks_.end() || std::exchange(task->second.evicted, now)) continue;
      ++trace_.evictions;
      task->second.disruption = disruption.id;
      Job& job = trace_.jobs[task->second.job];
      job.returns = false;
      missed_[{job.spec.application, job.spec.shape->key}].push_back(task->second.job);
    }
  }
}

Trace Tracer::Finish(Nanos end) && {
  trace_.end = end;
  if (ended_victims_ > 0) trace_.mean_grace = Clamp(grace_ / ended_victims_);
  return std::move(trace_);
}

}  // namespace berth::replay
