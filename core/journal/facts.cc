#include "core/journal/facts.h"

#include <algorithm>

#include "core/gang/status.h"
#include "core/moves/move_state.h"

namespace berth::journal {
namespace {

ApplicationSpec Restate(const State& state, const Application& application) {
  ApplicationSpec spec = application.spec;
  if (application.allocations > 0 && !application.refusal) spec.recorded_queue = state.queues[application.queue].name;
  return spec;
}

GangSpec Restate(const State& state, GangId id) {
  const Gang& gang = state.gangs[id];
  const GangStatus status = StatusOf(state, id);
  GangSpec spec = gang.spec;
  if (gang.implicit) spec.application.clear();
  spec.start_time = gang.start_time;
  spec.dissolved = gang.state == GangState::kDissolved;
  for (size_t i = 0; i < gang.groups.size(); ++i) {
    GroupSpec& group = spec.groups.emplace_back(state.groups[gang.groups[i]].spec);
    group.slots = status.groups[i].slots;
    group.timed_out = status.groups[i].timed_out;
  }
  return spec;
}

TaskSpec Restate(const State& state, TaskId id) {
  const Task& task = state.tasks[id];
  const auto name_of = [&](NodeId node) { return node ? state.nodes[node].name : ""; };
  return {.id = task.name,
          .application = task.application ? state.applications[task.application].name : "",
          .shape = state.shapes[task.shape].spec,
          .node = name_of(task.node),
          .priority = task.priority,
          .create_time = task.create_time,
          .name = task.display_name,
          .scope = state.identities[task.identity].scope,
          .labels = state.identities[task.identity].labels,
          .node_owned = task.node_owned,
          .preemption = task.preemption,
          .reserved_node = name_of(task.reserved_on),
          .end_time = task.end_time,
          .gang = task.group ? state.gangs[GangOf(state, id)].name : "",
          .group = task.group ? state.groups[task.group].spec.name : "",
          .placeholder = task.placeholder,
          .mobility = task.mobility};
}

EnsembleSpec Restate(const Ensemble& ensemble) {
  EnsembleSpec spec = ensemble.spec;
  for (const Workload& workload : ensemble.workloads) spec.workloads.push_back(workload.spec);
  for (const Flow& flow : ensemble.flows) spec.flows.emplace_back(flow.spec).route = flow.active.route;
  return spec;
}

// In the order of their arrival, which breaks ties.
std::vector<TaskId> TasksOfShims(const State& state) {
  std::vector<TaskId> tasks;
  for (const TaskId id : state.tasks) {
    if (!IsProxy(state.tasks[id].role)) tasks.push_back(id);
  }
  std::ranges::sort(tasks, {}, [&](TaskId id) { return state.tasks[id].sequence; });
  return tasks;
}

Batch SnapshotOf(const Partition& partition) {
  const State& state = partition.state();
  Batch batch{.snapshot_complete = !partition.in_snapshot()};
  for (const NodeId id : state.nodes) {
    if (state.nodes[id].declared) batch.nodes.push_back(state.nodes[id].spec);
  }
  for (const ApplicationId id : state.applications) {
    if (state.applications[id].declared) batch.applications.push_back(Restate(state, state.applications[id]));
  }
  for (const GangId id : state.gangs) {
    if (state.gangs[id].declared()) batch.gangs.push_back(Restate(state, id));
  }
  for (const TaskId id : TasksOfShims(state)) batch.tasks.push_back(Restate(state, id));
  for (const BudgetId id : state.budgets) batch.budgets.push_back(state.budgets[id].spec);
  for (const auto& [name, scope] : state.census.scopes) batch.scopes.push_back({name, scope.labels});
  for (const auto& [name, network] : partition.moves().fabric.networks()) batch.moves.networks.push_back(network);
  for (const auto& [name, ensemble] : partition.moves().ensembles) batch.moves.ensembles.push_back(Restate(ensemble));
  return batch;
}

}  // namespace

std::vector<Input> FactsOf(const Partition& partition) {
  std::vector<Input> facts = {Created{partition.options()},
                              Configured{partition.state().config, partition.state().config_problem},
                              Opened{partition.session()}};
  facts.emplace_back(Applied{SnapshotOf(partition)});
  if (!partition.deciding() && !partition.in_snapshot()) facts.emplace_back(Closed{});
  return facts;
}

}  // namespace berth::journal
