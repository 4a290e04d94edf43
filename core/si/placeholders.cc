#include "core/si/placeholders.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace berth {
namespace {

constexpr Nanos kDefaultTimeout = 900 * kSecond;
constexpr size_t kMaxTaskGroups = 255;

Nanos TimeoutOf(const GangTerms& terms) { return terms.timeout > 0 ? terms.timeout : kDefaultTimeout; }

}  // namespace

void Placeholders::AddApplication(const std::string& id, GangTerms terms) {
  if (!terms.total.empty() || terms.hard || terms.timeout > 0) jobs_[id] = {.terms = std::move(terms)};
}

void Placeholders::RemoveApplication(const std::string& id) {
  const auto job = jobs_.extract(id);
  if (!job) return;
  due_.erase({0, id});
  due_.erase({job.mapped().end, id});
}

absl::Status Placeholders::Check(const std::string& application, const std::string& task_group) const {
  if (task_group.empty()) return absl::InvalidArgumentError("taskGroupName: a placeholder needs one");
  const auto job = jobs_.find(application);
  if (job == jobs_.end()) return absl::OkStatus();
  const auto& groups = job->second.groups;
  uint32_t size = 0;
  for (const auto& [name, group] : groups) size += group.members - group.gone;
  if (size < kMaxGangSize && (groups.size() < kMaxTaskGroups || groups.contains(task_group))) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("placeholder: an application may have ", kMaxGangSize, " of them, in ",
                                                 kMaxTaskGroups, " task groups"));
}

void Placeholders::Join(TaskSpec& task, const std::string& task_group, Nanos now) {
  if (task.placeholder) {
    Job& job = jobs_[task.application];
    if (job.groups.empty()) {
      job.priority = task.priority;
      job.preemption = task.preemption;
    }
    for (const auto& [name, amount] : task.shape->request) job.offered[name] += amount;
    ++job.groups[task_group].members;
    job.groups[task_group].unused.insert(task.id);
    if (!task.node.empty()) Start(task.application, job, now);
    task.group = task_group;
  } else {
    const auto job = task_group.empty() || !task.node.empty() ? jobs_.end() : jobs_.find(task.application);
    if (job == jobs_.end()) return;
    const auto group = job->second.groups.find(task_group);
    if (group == job->second.groups.end() || group->second.unused.empty()) return;
    group->second.asks.push_back(task.id);
  }
  task.gang = task.application;
  due_.emplace(0, task.application);
}

TaskId Placeholders::Leave(TaskId id, bool replaced) {
  const Task& task = state_.tasks[id];
  if (!task.group || state_.groups[task.group].spec.name.empty()) return {};
  const std::string& application = state_.applications[task.application].name;
  const auto job = jobs_.find(application);
  if (job == jobs_.end()) return {};
  const auto found = job->second.groups.find(state_.groups[task.group].spec.name);
  if (found == job->second.groups.end()) return {};
  TaskGroup& group = found->second;
  due_.emplace(0, application);
  group.unused.erase(task.name);
  const auto swap = job->second.swaps.extract(task.name);
  const TaskId ask = swap ? FindRealAsk(application, swap.mapped()) : TaskId{};
  if (ask && replaced) return ask;
  if (ask) group.asks.push_front(swap.mapped());
  ++group.gone;
  return {};
}

void Placeholders::Hear(const Decisions& decisions, Nanos now) {
  if (jobs_.empty()) return;
  for (const GangStatus& status : decisions.gangs) {
    const auto job = jobs_.find(status.id);
    if (job == jobs_.end() || (status.state != GangState::kDissolved && status.state != GangState::kFailed)) continue;
    job->second.state = status.state;
    due_.emplace(0, status.id);
  }
  for (const Placement& placement : decisions.placements) {
    if (state_.tasks[state_.tasks.Find(placement.ask)].placeholder)
      Start(placement.application, jobs_.at(placement.application), now);
  }
  for (const Disruption& disruption : decisions.disruptions) {
    for (const std::string& name : disruption.victims) {
      const Task& victim = state_.tasks[state_.tasks.Find(name)];
      if (!victim.placeholder) continue;
      const std::string& application = state_.applications[victim.application].name;
      jobs_.at(application).groups.at(state_.groups[victim.group].spec.name).unused.erase(name);
      due_.emplace(0, application);
    }
  }
}

void Placeholders::Start(const std::string& application, Job& job, Nanos now) {
  job.state = GangState::kStarted;
  due_.emplace(0, application);
  if (job.end == kNever) due_.emplace(job.end = Clamp(Sum{now} + TimeoutOf(job.terms)), application);
}

TaskId Placeholders::FindRealAsk(const std::string& application, const std::string& id) const {
  const TaskId ask = state_.tasks.Find(id);
  if (!ask || state_.tasks[ask].role != Role::kHeld) return {};
  const Group& group = state_.groups[state_.tasks[ask].group];
  return group.spec.name.empty() && state_.gangs[group.gang].name == application ? ask : TaskId{};
}

GangSpec Placeholders::GangOf(const std::string& application, const Job& job) const {
  const ApplicationSpec& spec = state_.applications[state_.applications.Find(application)].spec;
  GangSpec gang{.id = application,
                .application = application,
                .scope = spec.scope,
                .priority = job.priority,
                .create_time = spec.create_time,
                .preemption = job.preemption,
                .wait_timeout = TimeoutOf(job.terms),
                .fails_on_timeout = job.terms.hard};
  const bool waits = job.state == GangState::kWaiting;
  for (const auto& [name, group] : job.groups) {
    // A placeholder is never placed by itself, not even once its gang has dissolved.
    gang.groups.push_back(
        {.name = name, .min = group.members, .max = waits ? std::optional(0U) : std::nullopt, .finished = group.gone});
  }
  const auto is_missing = [&](const auto& amount) {
    return !job.offered.contains(amount.first) || job.offered.at(amount.first) < amount.second;
  };
  if (waits && std::ranges::any_of(job.terms.total, is_missing)) ++gang.groups.front().min;
  gang.groups.push_back({.max = 0});
  return gang;
}

void Placeholders::GiveUpUnused(TaskGroup& group, Steps& steps) const {
  for (const std::string& name : std::exchange(group.unused, {})) {
    const TaskId placeholder = state_.tasks.Find(name);
    (state_.tasks[placeholder].node ? steps.timed_out : steps.dropped).push_back(placeholder);
  }
}

void Placeholders::Pair(const std::string& application, Job& job, TaskGroup& group, Steps& steps) const {
  const auto holds_node = [&](const std::string& name) {
    return static_cast<bool>(state_.tasks[state_.tasks.Find(name)].node);
  };
  while (!group.asks.empty()) {
    const TaskId ask = FindRealAsk(application, group.asks.front());
    if (ask && group.unused.empty()) {
      (job.state == GangState::kFailed ? steps.dropped : steps.loosened).push_back(ask);
    } else if (ask) {
      const auto unused =
          job.state == GangState::kStarted ? std::ranges::find_if(group.unused, holds_node) : group.unused.end();
      if (unused == group.unused.end()) return;
      const TaskId placeholder = state_.tasks.Find(group.unused.extract(unused).value());
      if (!Covers(RequestOf(state_, placeholder), RequestOf(state_, ask))) {
        steps.timed_out.push_back(placeholder);
        continue;
      }
      job.swaps[state_.tasks[placeholder].name] = group.asks.front();
      steps.replaced.push_back(placeholder);
    }
    group.asks.pop_front();
  }
}

std::optional<Placeholders::Steps> Placeholders::NextSteps(Nanos now) {
  if (NextDeadline() > now) return std::nullopt;
  const std::string application = due_.extract(due_.begin()).value().second;
  Job& job = jobs_.at(application);
  const bool has_ended = job.state == GangState::kDissolved || job.state == GangState::kFailed;
  const bool is_late = job.end <= now;
  if (is_late) due_.erase({std::exchange(job.end, kNever), application});
  Steps steps;
  for (auto& [name, group] : job.groups) {
    if (has_ended || is_late) GiveUpUnused(group, steps);
    Pair(application, job, group, steps);
  }
  if (has_ended) {
    steps.removed_gangs = {application};
    job = {.terms = std::move(job.terms)};
  } else if (!job.groups.empty()) {
    steps.gang = GangOf(application, job);
  }
  return steps;
}

}  // namespace berth
