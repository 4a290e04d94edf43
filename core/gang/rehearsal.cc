#include "core/gang/rehearsal.h"

#include <algorithm>
#include <iterator>

#include "core/census/tallies.h"
#include "core/gang/rows.h"
#include "core/placement/free_room.h"
#include "core/placement/relation_rules.h"
#include "core/queues/charges.h"

namespace berth {
namespace {

constexpr uint64_t kEffortPerCharge = 20;

}  // namespace

void Rehearsal::Put(const Place& place, NodeId node) {
  State& state = scene_.state;
  const TaskId id = tasks_.emplace_back(state.tasks.AddUnlisted());
  Task& task = state.tasks[id];
  task.identity = place.identity;
  task.shape = place.shape;
  task.application = application_;
  task.node = node;
  ChargeRoom(state, id, 1);
  scene_.finder.UseChanged(state, node);
  scene_.effort.Spend(2 * kEffortPerCharge);
}

void Rehearsal::Rewind(size_t size) {
  State& state = scene_.state;
  for (; tasks_.size() > size; tasks_.pop_back()) {
    ChargeRoom(state, tasks_.back(), -1);
    scene_.finder.UseChanged(state, state.tasks[tasks_.back()].node);
    state.tasks.RemoveUnlisted(tasks_.back());
  }
}

bool Fits(const Scene& scene, ShapeId variant, NodeId node, When when) {
  const Shape& shape = scene.state.shapes[variant];
  scene.effort.Spend(3);
  return HasRoom(scene.state.nodes[node], shape.request, when) &&
         scene.finder.EligibleNodes(scene.state, variant, scene.effort).Contains(node) &&
         !CheckRelations(scene.state, shape, node, when);
}

Lift::~Lift() {
  for (const TaskId proxy : proxies_) Count(proxy, 1);
}

void Lift::Add(TaskId proxy) {
  if (proxy) Count(proxies_.emplace_back(proxy), -1);
}

void Lift::AddHoldOf(GangId gang) {
  if (!gang) return;
  for (const TaskId seat : scene_.state.roster.Of(scene_.state.gangs[gang].own, Role::kSeat)) Add(seat);
  Add(ProxyOf(scene_.state, gang, Role::kQuotaHold));
  Add(ProxyOf(scene_.state, gang, Role::kRemainder));
}

void Lift::Count(TaskId proxy, int sign) {
  State& state = scene_.state;
  const Task& task = state.tasks[proxy];
  (task.node ? ChargeRoom : ChargeReservation)(state, proxy, sign);
  if (const NodeId node = SeatOf(task); node && state.nodes[node].declared) scene_.finder.UseChanged(state, node);
  scene_.effort.Spend(kEffortPerCharge);
}

Reveal::Reveal(const Scene& scene, const Gang& gang) : state_(scene.state) {
  const auto add = [&](GroupId group) {
    std::ranges::copy(state_.roster.Of(group, Role::kSlot), std::back_inserter(slots_));
  };
  for (const GroupId group : gang.groups) add(group);
  add(gang.own);
  CountAs(Role::kRequired);
  scene.effort.Spend(kEffortPerCharge * slots_.size());
}

Reveal::~Reveal() { CountAs(Role::kSlot); }

void Reveal::CountAs(Role role) {
  for (const TaskId id : slots_) {
    Task& slot = state_.tasks[id];
    CountInTallies(state_, slot, PresenceOf(slot, -1));
    slot.role = role;
    CountInTallies(state_, slot, PresenceOf(slot, 1));
  }
}

}  // namespace berth
