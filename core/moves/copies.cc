#include "core/moves/copies.h"

#include <algorithm>

#include "core/engine/application_changes.h"
#include "core/moves/bookings.h"
#include "core/queues/limits.h"

namespace berth {
namespace {

constexpr uint64_t kEffortPerWorkload = 30;

// A task in another scope cannot be one of them, whatever it says.
std::vector<TaskId> TasksOf(const Books& books, const Ensemble& ensemble) {
  std::vector<TaskId> tasks;
  const auto found = books.moves.copies.find(ensemble.spec.id);
  if (found == books.moves.copies.end()) return tasks;
  const State& state = books.state;
  for (const TaskId id : found->second) {
    if (state.identities[state.tasks[id].identity].scope == ensemble.spec.scope) tasks.push_back(id);
  }
  std::ranges::sort(tasks, {}, [&](TaskId id) { return state.tasks[id].sequence; });
  return tasks;
}

void Sort(const Task& task, TaskId id, const Workload& workload, Copies& copies) {
  const bool is_outdated = task.mobility->revision != workload.spec.revision;
  if (copies.move != nullptr && task.name == copies.move->about.allocation) {
    if (task.node) copies.source = id;
  } else if (!task.node) {
    if (!copies.ask || !is_outdated) copies.ask = id;
  } else if (task.end_time != 0) {
    copies.ending.push_back(id);
  } else if (!copies.running || copies.is_outdated) {
    copies.running = id;
    copies.is_outdated = is_outdated;
  }
}

}  // namespace

std::vector<Copies> FindCopies(const MoveContext& context, const Ensemble& ensemble) {
  const State& state = context.books.state;
  std::vector<Copies> all(ensemble.workloads.size());
  context.effort.Spend(kEffortPerWorkload * all.size());
  for (size_t i = 0; i < all.size(); ++i) {
    const auto move = context.moves.moves.find(ensemble.workloads[i].move);
    if (move != context.moves.moves.end() && !move->second.cancelled()) all[i].move = &move->second;
  }
  for (const TaskId id : TasksOf(context.books, ensemble)) {
    const auto found = ensemble.positions.find(state.tasks[id].mobility->workload);
    if (found != ensemble.positions.end())
      Sort(state.tasks[id], id, ensemble.workloads[found->second], all[found->second]);
  }
  for (size_t i = 0; i < all.size(); ++i) {
    Copies& copies = all[i];
    if (copies.running) {
      copies.position = state.nodes[state.tasks[copies.running].node].name;
    } else {
      copies.position = copies.move != nullptr ? copies.move->about.to : ensemble.workloads[i].booking.node;
    }
  }
  return all;
}

bool HasDepartures(const Books& books, const Ensemble& ensemble, TaskId except) {
  return std::ranges::any_of(TasksOf(books, ensemble), [&](TaskId id) {
    const Task& task = books.state.tasks[id];
    return id != except && (task.leaving || task.moving);
  });
}

std::optional<Refusal> CheckStep(const MoveContext& context, const Ensemble& ensemble, ShapeId variant, NodeId node,
                                 TaskId source, bool overlaps) {
  const State& state = context.books.state;
  std::optional<Refusal> refusal = CheckCopy(context.scene(), variant, node, source, overlaps);
  if (!refusal || refusal->rule != Rule::kAffinity || !ensemble.solved()) return refusal;
  Lift lift(context.scene());
  lift.Add(source);
  if (CheckRivals(state, state.shapes[variant], node)) return refusal;
  for (const TaskId id : TasksOf(context.books, ensemble)) {
    const Task& task = state.tasks[id];
    const auto found = ensemble.positions.find(task.mobility->workload);
    if (id != source && task.node && found != ensemble.positions.end() &&
        state.nodes[task.node].name != ensemble.workloads[found->second].target)
      lift.Add(id);
  }
  return CheckCompany(state, state.shapes[variant], node) ? refusal : std::nullopt;
}

void AddForms(const Ensemble& ensemble, Forms& forms) {
  for (const Workload& workload : ensemble.workloads) forms.Add(workload.shape, workload.identity);
}

void LiftBookings(const State& state, const Ensemble& ensemble, Lift& lift) {
  for (const Workload& workload : ensemble.workloads) lift.Add(TaskOf(state, workload.booking));
}

void LiftAll(const Books& books, const Ensemble& ensemble, Lift& lift) {
  LiftBookings(books.state, ensemble, lift);
  for (const TaskId id : TasksOf(books, ensemble)) {
    // One that should have ended long ago may never free its room.
    const Task& task = books.state.tasks[id];
    if (task.node && (task.end_time == 0 || task.leaving)) lift.Add(id);
  }
}

std::string PayerOf(Books& books, const Ensemble& ensemble) {
  const std::string& name = ensemble.spec.application;
  if (!name.empty() && !books.state.applications.Find(name)) return name;
  return books.state.applications[ApplicationFor(books, name, ensemble.spec.scope)].name;
}

std::optional<Refusal> CheckGrowth(Books& books, const Ensemble& ensemble, const std::vector<Copies>& copies,
                                   const std::vector<uint32_t>& workloads) {
  const State& state = books.state;
  if (!state.config) return Refusal{.rule = Rule::kNoConfiguration, .subject = state.config_problem};
  Totals growth;
  bool comes = false;
  for (const uint32_t i : workloads) {
    const Workload& workload = ensemble.workloads[i];
    TaskId held = copies[i].running ? copies[i].running : TaskOf(state, workload.booking);
    if (!held) held = copies[i].ending.empty() ? copies[i].source : copies[i].ending.front();
    comes |= !held;
    growth.Add(state.shapes[workload.shape].request);
    if (held) growth.Subtract(RequestOf(state, held));
  }
  Resources request;
  for (const Totals::Entry& entry : growth) {
    if (entry.value > 0) request.push_back({entry.resource, Clamp(entry.value)});
  }
  if (!comes && request.empty()) return std::nullopt;
  const ApplicationId id = state.applications.Find(PayerOf(books, ensemble));
  if (!id || !state.applications[id].declared)
    return Refusal{.rule = Rule::kApplicationUnknown, .subject = ensemble.spec.application};
  const Application& application = state.applications[id];
  if (application.refusal) return *application.refusal;

  const auto excess = CheckAccount(state, application.account, {request, !application.started}, When::kNow);
  return excess ? std::optional(ToRefusal(state, *excess)) : std::nullopt;
}

}  // namespace berth
