#include "core/queues/charges.h"

#include <algorithm>

#include "core/census/tallies.h"
#include "core/census/tokens.h"
#include "core/queues/priorities.h"

namespace berth {
namespace {

// Adds the task's request to one part of the load of a node and of each of its quotas.
void ChargeLoads(State& state, TaskId id, NodeId node, Totals Load::* part, int sign) {
  const Resources& request = RequestOf(state, id);
  (state.nodes[node].load.*part).Add(request, sign);
  const ApplicationId application = state.tasks[id].application;
  if (!application || !state.applications[application].account) return;
  for (const QuotaId quota : state.accounts[state.applications[application].account].quotas) {
    (state.quotas[quota].load.*part).Add(request, sign);
  }
}

void CountInCensus(State& state, TaskId id, Presence change) {
  const Task& task = state.tasks[id];
  CountInTallies(state, task, change);
  CountTokens(state.census, state.shapes[task.shape], SeatOf(task), change);
}

void ChargeQuotaOnly(State& state, TaskId id, int sign) {
  const Task& task = state.tasks[id];
  const AccountId account = state.applications[task.application].account;
  if (!account) return;
  const std::vector<QuotaId>& quotas = state.accounts[account].quotas;
  for (size_t i = 0; i < quotas.size(); ++i) {
    if (task.role == Role::kQuotaHold && i != state.gangs[GangOf(state, id)].held_quota) continue;
    state.quotas[quotas[i]].load.reserved.Add(RequestOf(state, id), sign);
  }
}

void ChargeGang(State& state, TaskId id, int sign) {
  const Task& task = state.tasks[id];
  Gang& gang = state.gangs[GangOf(state, id)];
  sign > 0 ? state.roster.Add(task.group, task.role, id) : state.roster.Remove(id);
  if (task.role == Role::kRequired && task.phase == Phase::kPlaced) gang.unconfirmed += sign;
  if (task.role == Role::kSlot) state.nodes[task.node].slots += sign;
  if (task.group != gang.own && (task.node || task.role == Role::kLostSlot))
    gang.covered.Add(RequestOf(state, id), sign);
}

void ChargePending(State& state, TaskId id, int sign) {
  const Task& task = state.tasks[id];
  const Resources& request = RequestOf(state, id);
  Application& application = state.applications[task.application];
  application.pending.Add(request, sign);
  int32_t priority = task.priority;
  for (QueueId above = application.queue; above; above = state.queues[above].parent) {
    Queue& queue = state.queues[above];
    queue.pending.Add(request, sign);
    priority = CarryPriority(queue.policy, priority);
    if ((queue.pending_priorities[priority] += sign) == 0) queue.pending_priorities.erase(priority);
  }
}

void ChargeWaiting(State& state, TaskId id, int sign) {
  const Task& task = state.tasks[id];
  if (!IsProxy(task.role)) ChargePending(state, id, sign);
  ChargeReservation(state, id, sign);
  if (!task.reserved_on) return;
  state.applications[task.application].reservations += sign;
  IdSet<TaskId>& reserved = task.role == Role::kSeat ? state.seats : state.reserved;
  if (sign > 0) {
    state.node_reservations.Add(task.reserved_on, id);
    reserved.Insert(id);
  } else {
    state.node_reservations.Remove(id);
    reserved.Erase(id);
  }
}

void NoteMostUsed(const State& state, Application& application) {
  NamedAmounts& most_used = application.life.most_used;
  for (const Totals::Entry& used : application.used) {
    const std::string& name = state.resources[used.resource].name;
    auto most = std::ranges::find(most_used, name, &NamedAmounts::value_type::first);
    if (most == most_used.end()) most = most_used.emplace(most, name, 0);
    most->second = std::max(most->second, Clamp(used.value));
  }
}

}  // namespace

void Charge(State& state, TaskId id, int sign) {
  const Task& task = state.tasks[id];
  if (task.group) ChargeGang(state, id, sign);
  if (task.phase == Phase::kWaiting) return ChargeWaiting(state, id, sign);
  ChargeRoom(state, id, sign);
  if (task.phase == Phase::kPlaced) state.unconfirmed += sign;
  if (!task.application) {
    if (task.role == Role::kBooking) return;
    state.nodes[task.node].foreign.Add(RequestOf(state, id), sign);
    ++state.landscape;
    return;
  }
  Application& application = state.applications[task.application];
  application.used.Add(RequestOf(state, id), sign);
  application.allocations += sign;
  if (sign > 0) NoteMostUsed(state, application);
}

void ChargeRoom(State& state, TaskId id, int sign) {
  const Task& task = state.tasks[id];
  CountInCensus(state, id, PresenceOf(task, sign));
  ChargeLoads(state, id, task.node, &Load::used, sign);
  if (task.leaving) ChargeLoads(state, id, task.node, &Load::leaving, sign);
  sign > 0 ? state.node_tasks.Add(task.node, id) : state.node_tasks.Remove(id);
}

void ChargeReservation(State& state, TaskId id, int sign) {
  const Role role = state.tasks[id].role;
  if (role == Role::kQuotaHold || role == Role::kRemainder) return ChargeQuotaOnly(state, id, sign);
  const NodeId node = state.tasks[id].reserved_on;
  if (!node) return;
  ChargeLoads(state, id, node, &Load::reserved, sign);
  CountInCensus(state, id, {.reserved = sign});
}

void ChargeLeaving(State& state, TaskId id, int sign) {
  ChargeLoads(state, id, state.tasks[id].node, &Load::leaving, sign);
  CountInCensus(state, id, {.leaving = sign});
}

}  // namespace berth
