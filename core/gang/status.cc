#include "core/gang/status.h"

#include <algorithm>

namespace berth {
namespace {

void AddSlots(const State& state, GroupId group, GroupStatus& status) {
  for (const TaskId slot : state.roster.Of(group, Role::kSlot))
    ++status.slots[state.nodes[state.tasks[slot].node].name];
}

}  // namespace

GangState ShownState(const State& state, GangId id) {
  const Gang& gang = state.gangs[id];
  const auto is_whole = [&](GroupId group) {
    return uint64_t{state.roster.Placed(group)} + state.groups[group].spec.finished >= state.groups[group].spec.min;
  };
  const bool runs =
      gang.state == GangState::kStarted && gang.unconfirmed == 0 && std::ranges::all_of(gang.groups, is_whole);
  return runs ? GangState::kRunning : gang.state;
}

GangStatus StatusOf(const State& state, GangId id) {
  const Gang& gang = state.gangs[id];
  GangStatus status{.id = gang.name,
                    .state = ShownState(state, id),
                    .start_time = gang.start_time,
                    .domain = gang.domain.value_or(""),
                    .refusals = gang.refusals,
                    .needs_nodes = gang.needs_nodes,
                    .exceeds_capacity = gang.exceeds_capacity};
  const bool waits = gang.state == GangState::kWaiting;
  for (const GroupId group : gang.groups) {
    const Group& row = state.groups[group];
    const uint32_t absent = waits ? row.Needed() : state.roster.Count(group, Role::kLostSlot);
    const uint32_t waiting = state.roster.Count(group, Role::kHeld, Role::kLoose);
    status.groups.push_back({.name = row.spec.name,
                             .placed = state.roster.Placed(group),
                             .missing = absent - std::min(absent, waiting),
                             .timed_out = row.timed_out});
    AddSlots(state, group, status.groups.back());
  }
  AddSlots(state, gang.own, status.groups.back());
  status.groups.back().missing += waits ? gang.spare_members : state.roster.Count(gang.own, Role::kLostSlot);
  return status;
}

}  // namespace berth
