#include "core/engine/gang_counts.h"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "core/engine/gang_states.h"
#include "core/engine/proxies.h"
#include "core/engine/slots.h"
#include "core/gang/lineup.h"
#include "core/gang/rows.h"
#include "core/gang/spare_shape.h"
#include "core/history/task_records.h"

namespace berth {
namespace {

using events::Detail;

// The newest without room, or else the last with room.
TaskId LeastUsefulSlot(const State& state, GroupId group) {
  const std::vector<TaskId>& lost = state.roster.Of(group, Role::kLostSlot);
  return lost.empty() ? state.roster.Of(group, Role::kSlot).back() : lost.back();
}

uint32_t CountSlots(const State& state, GroupId group) {
  return state.roster.Count(group, Role::kSlot, Role::kLostSlot);
}

// A slot that is made again after a restart does not get the first ones' time anew.
Nanos EndOfNewSlot(const Books& books, const Gang& gang) {
  const Nanos first = SlotEnd(gang, gang.start_time);
  return first > books.now ? first : SlotEnd(gang, books.now);
}

// Like a member that waits, or as described, or like a member that runs. Returns whether there is any of these.
bool AddOwedSlot(Books& books, GroupId id) {
  State& state = books.state;
  Group& group = state.groups[id];
  std::string home;
  if (const auto stored = group.spec.slots.begin(); stored != group.spec.slots.end()) {
    home = stored->first;
    if (stored->second-- <= 1) group.spec.slots.erase(stored);
  }
  const Nanos end = EndOfNewSlot(books, state.gangs[group.gang]);
  const std::vector<TaskId>& held = state.roster.Of(id, Role::kHeld);
  if (const uint32_t slots = CountSlots(state, id); slots < held.size()) {
    AddSlotLike(books, id, held[slots], home, end);
  } else if (group.shape) {
    const TaskId slot = AddSlot(books, id, group.shape, group.identity, {}, end);
    if (!home.empty()) books.gangs.slot_homes[slot] = home;
  } else if (state.roster.Count(id, Role::kRequired) > 0) {
    AddSlotLike(books, id, state.roster.Of(id, Role::kRequired).back(), home, end);
  } else {
    return false;
  }
  return true;
}

void KeepSlots(Books& books, GroupId group, uint32_t wanted) {
  while (CountSlots(books.state, group) > wanted) {
    RemoveSlot(books, LeastUsefulSlot(books.state, group), Detail::kSlotReleased, "it is no longer needed");
  }
  while (CountSlots(books.state, group) < wanted && AddOwedSlot(books, group)) {
  }
}

void BalanceGroup(Books& books, GroupId group) {
  State& state = books.state;
  const Roster& roster = state.roster;
  const uint32_t needed = state.groups[group].Needed();
  while (roster.Count(group, Role::kRequired) > needed)
    SetRole(books, roster.Of(group, Role::kRequired).back(), Role::kSurplus);
  if (roster.Count(group, Role::kRequired) < needed && roster.Count(group, Role::kSurplus) > 0) {
    std::vector<TaskId> surplus = roster.Of(group, Role::kSurplus);
    SortMembers(state, surplus);
    std::ranges::stable_partition(surplus, [&](TaskId member) { return state.tasks[member].end_time == 0; });
    surplus.resize(std::min<size_t>(surplus.size(), needed - roster.Count(group, Role::kRequired)));
    for (const TaskId member : surplus) {
      SetRole(books, member, Role::kRequired);
      if (CountSlots(state, group) == 0) continue;
      RecordForGang(state, member, events::Change::kSet, Detail::kSlotCompacted);
      RemoveSlot(books, LeastUsefulSlot(state, group), Detail::kSlotReleased, "a surplus member has taken its place");
    }
  }
  KeepSlots(books, group, needed - roster.Count(group, Role::kRequired));
}

// It is the size of a job at its start, and says nothing about one whose members are finishing.
bool HoldsMinResources(const Books& books, GangId id) {
  const Gang& gang = books.state.gangs[id];
  return !gang.min_resources.empty() && !books.gangs.notes[id].spare_given_up &&
         std::ranges::none_of(gang.groups, [&](GroupId group) { return books.state.groups[group].spec.finished > 0; });
}

TaskId NewestMember(const State& state, const Gang& gang) {
  const auto age = [&](TaskId id) { return std::pair(state.tasks[id].create_time, state.tasks[id].sequence); };
  TaskId newest;
  // One that is placed was the newest when it waited, so those are looked at only after a restart.
  const bool is_known = state.groups[gang.own].shape && gang.state == GangState::kStarted;
  for (const GroupId group : gang.groups) {
    for (const Role role : {Role::kHeld, Role::kRequired, Role::kSurplus}) {
      if (is_known && role != Role::kHeld) continue;
      for (const TaskId member : state.roster.Of(group, role)) {
        if (!newest || age(member) > age(newest)) newest = member;
      }
    }
  }
  return newest;
}

}  // namespace

void SizeSpareSlots(Books& books, GangId id, Effort& effort) {
  State& state = books.state;
  const Gang& gang = state.gangs[id];
  const TaskId newest = gang.min_resources.empty() ? TaskId{} : NewestMember(state, gang);
  if (!newest) return;
  const auto likeness = Likeness(state.shapes[state.tasks[newest].shape].spec);
  Group& own = state.groups[gang.own];
  const std::shared_ptr<const ShapeSpec>& model = own.spec.shape;
  if (model && model->request == likeness->request && model->constraints_key == likeness->constraints_key) return;
  own.spec.shape = likeness;
  const Identity& identity = state.identities[state.tasks[newest].identity];
  Describe(state, gang.own, SpareShape(state, gang, *likeness, effort), identity.scope, identity.labels);
  for (const TaskId slot : state.roster.Of(gang.own, Role::kSlot))
    ++own.spec.slots[state.nodes[state.tasks[slot].node].name];
  RemoveSlots(books, gang.own, "the slots are laid out again for a member of another shape");
}

void BalanceSlots(Books& books, GangId id) {
  State& state = books.state;
  const Gang& gang = state.gangs[id];
  Group& own = state.groups[gang.own];
  for (const GroupId group : gang.groups) BalanceGroup(books, group);
  // What the shim has stored for the last group includes the spare slots.
  own.spec.slots.merge(state.groups[gang.groups.back()].spec.slots);
  const bool has_spare = own.shape && HoldsMinResources(books, id);
  KeepSlots(books, gang.own,
            has_spare ? CountSpare(gang.min_resources, gang.covered, state.shapes[own.shape].request) : 0);
  for (const GroupId group : gang.groups) state.groups[group].spec.slots.clear();
  own.spec.slots.clear();
}

void BalanceRemainder(Books& books, GangId id) {
  const State& state = books.state;
  const Gang& gang = state.gangs[id];
  Resources remainder;
  if (HoldsMinResources(books, id)) {
    Totals covered = gang.covered;
    for (const TaskId slot : state.roster.Of(gang.own, Role::kSlot)) covered.Add(RequestOf(state, slot));
    remainder = Uncovered(gang.min_resources, covered);
  }
  const TaskId old = ProxyOf(state, id, Role::kRemainder);
  if (old ? RequestOf(state, old) == remainder : remainder.empty()) return;
  RemoveProxy(books, old);
  if (!remainder.empty()) AddProxy(books, id, Role::kRemainder, remainder);
}

int64_t RoomBelowMax(const State& state, GroupId group) {
  const std::optional<uint32_t> max = state.groups[group].spec.max;
  if (!max) return std::numeric_limits<int32_t>::max();
  int64_t room = int64_t{*max} - state.roster.Placed(group) - state.roster.Count(group, Role::kLoose);
  if (room >= state.roster.Count(group, Role::kHeld)) return room;
  // A replacement need not wait for a member that is ending.
  for (const Role role : {Role::kRequired, Role::kSurplus}) {
    room += std::ranges::count_if(state.roster.Of(group, role),
                                  [&](TaskId member) { return state.tasks[member].end_time != 0; });
  }
  return room;
}

void LetLoose(Books& books, GroupId group) {
  const State& state = books.state;
  int64_t room = RoomBelowMax(state, group);
  for (; room < 0 && state.roster.Count(group, Role::kLoose) > 0; ++room) {
    SetRole(books, state.roster.Of(group, Role::kLoose).back(), Role::kHeld);
  }
  if (room <= 0) return;
  std::vector<TaskId> members = state.roster.Of(group, Role::kHeld);
  std::erase_if(members, [&](TaskId member) { return books.retries.ReasonOf(member) != nullptr; });
  SortMembers(state, members);
  members.resize(std::min<size_t>(members.size(), room));
  for (const TaskId member : members) SetRole(books, member, Role::kLoose);
}

void AgeSlots(Books& books) {
  State& state = books.state;
  while (const TaskId slot = books.gangs.slot_ends.PopDue(books.now)) {
    const GroupId group = state.tasks[slot].group;
    const GangId gang = state.groups[group].gang;
    if (state.tasks[slot].role == Role::kLostSlot &&
        state.roster.Count(group, Role::kLoose) >= state.roster.Count(group, Role::kLostSlot)) {
      // It is not unclaimed: a member waits for it.
      books.gangs.slot_ends.Set(slot, SlotEnd(state.gangs[gang], books.now));
      continue;
    }
    books.gangs.notes[gang].spare_given_up |= group == state.gangs[gang].own;
    ++state.groups[group].timed_out;
    RemoveSlot(books, slot, Detail::kSlotTimedOut);
    books.NoteChange();
  }
}

}  // namespace berth
