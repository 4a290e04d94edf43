#include "core/engine/proxies.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "core/census/selections.h"
#include "core/census/shapes.h"
#include "core/census/tallies.h"
#include "core/engine/application_changes.h"
#include "core/engine/node_changes.h"

namespace berth {

ApplicationId ApplicationOfGang(Books& books, GangId gang) {
  const Gang& row = books.state.gangs[gang];
  return ApplicationFor(books, row.implicit ? "" : row.spec.application, row.spec.scope);
}

TaskId AddProxy(Books& books, GroupId group, Role role, ShapeId shape, IdentityId identity, NodeId node) {
  State& state = books.state;
  const Gang& gang = state.gangs[state.groups[group].gang];
  const ApplicationId application = ApplicationOfGang(books, state.groups[group].gang);
  const TaskId id = state.tasks.AddUnlisted();
  Task& task = state.tasks[id];
  task.sequence = role == Role::kEnvoy ? gang.sequence : ++state.last_sequence;
  task.name = role == Role::kEnvoy ? gang.name : absl::StrCat(gang.name, "/slot-", task.sequence);
  task.identity = identity;
  task.shape = shape;
  task.application = application;
  (role == Role::kSlot ? task.node : task.reserved_on) = node;
  task.group = group;
  task.priority = gang.spec.priority;
  task.create_time = role == Role::kEnvoy ? gang.spec.create_time : books.now;
  task.preemption = {.never_preempts = gang.spec.preemption.never_preempts,
                     .opted_out = gang.spec.preemption.opted_out};
  task.phase = role == Role::kSlot ? Phase::kAllocated : Phase::kWaiting;
  task.role = role;
  task.placeholder = true;
  ++state.shapes[shape].users;
  ++state.identities[identity].users;
  state.census.identity_tasks.Add(identity, id);
  state.application_tasks.Add(application, id);
  books.Enter(id);
  return id;
}

TaskId AddProxy(Books& books, GangId gang, Role role, const Resources& request) {
  State& state = books.state;
  NamedAmounts amounts;
  for (const Amount& each : request) amounts.emplace_back(state.resources[each.resource].name, each.value);
  ShapeSpec spec = *MakeShape(std::move(amounts));
  // It must share its row with no ask, since the dispatcher passes over a shape for which it has found no node.
  spec.key += "proxy";
  const ShapeId shape = AcquireShape(state, std::make_shared<const ShapeSpec>(std::move(spec)), "");
  const IdentityId identity = AcquireIdentity(state, state.gangs[gang].spec.scope, {});
  const TaskId id = AddProxy(books, state.gangs[gang].own, role, shape, identity);
  Release(state, shape);
  Release(state, identity);
  return id;
}

void RemoveProxy(Books& books, TaskId id) {
  if (!id) return;
  State& state = books.state;
  books.Withdraw(id);
  const Task& task = state.tasks[id];
  while (!state.victims.Of(id).empty()) state.victims.Remove(state.victims.Of(id).back());
  books.retries.Cancel(id);
  books.gangs.slot_ends.Cancel(id);
  books.gangs.slot_homes.erase(id);
  state.application_tasks.Remove(id);
  state.census.identity_tasks.Remove(id);
  Release(state, task.identity);
  Release(state, task.shape);
  DropNodeIfUnused(state, SeatOf(task));
  state.tasks.RemoveUnlisted(id);
}

void RemoveProxies(Books& books, GroupId group, Role role) {
  while (books.state.roster.Count(group, role) > 0) RemoveProxy(books, books.state.roster.Of(group, role).back());
}

}  // namespace berth
