#include "core/engine/gang_settling.h"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "core/engine/application_life.h"
#include "core/engine/census_changes.h"
#include "core/engine/gang_claims.h"
#include "core/engine/gang_counts.h"
#include "core/engine/gang_reports.h"
#include "core/engine/gang_states.h"
#include "core/engine/slots.h"
#include "core/gang/domains.h"
#include "core/gang/rows.h"

namespace berth {
namespace {

constexpr uint64_t kEffortPerGang = 30;

uint32_t CountPlaced(const State& state, const Gang& gang) {
  return CountIn(state, gang, Role::kRequired, Role::kSurplus);
}

// Where its members are, or else where its slots were.
std::optional<std::string> FindDomain(const State& state, const Gang& gang) {
  if (gang.spec.domain.keys.empty()) return std::nullopt;
  std::vector<NodeId> nodes;
  for (const GroupId group : gang.groups) {
    std::vector<TaskId> members = state.roster.Of(group, Role::kSurplus);
    SortMembers(state, members);
    for (const TaskId member : members) nodes.push_back(state.tasks[member].node);
    for (const auto& [name, count] : state.groups[group].spec.slots) nodes.push_back(state.nodes.Find(name));
  }
  for (const NodeId node : nodes) {
    if (!node || !state.nodes[node].declared) continue;
    if (const auto name = DomainOf(gang.spec.domain, state.nodes[node].spec)) return std::string(*name);
  }
  return std::nullopt;
}

// Takes over what the shim has stored of earlier decisions, once.
void Recover(Books& books, GangId id) {
  State& state = books.state;
  Gang& gang = state.gangs[id];
  const Nanos start_time = std::exchange(gang.spec.start_time, 0);
  const auto has_stored_slots = [&](GroupId group) { return !state.groups[group].spec.slots.empty(); };
  if (std::exchange(gang.spec.dissolved, false)) {
    Dequeue(books, id);
    gang.state = GangState::kDissolved;
  } else if (CountPlaced(state, gang) > 0 || (start_time != 0 && std::ranges::any_of(gang.groups, has_stored_slots))) {
    Dequeue(books, id);
    gang.state = GangState::kStarted;
    gang.start_time = start_time != 0 ? start_time : books.now;
    gang.domain = FindDomain(state, gang);
    gang.awaits_member = false;
  }
  if (gang.state != GangState::kWaiting) gang.refusals.clear();
  for (const GroupId group : gang.groups) {
    Group& row = state.groups[group];
    const uint32_t timed_out = std::exchange(row.spec.timed_out, 0);
    if (gang.state == GangState::kStarted) {
      row.timed_out = timed_out;
      row.claimed = std::max(row.claimed, state.roster.Placed(group));
    } else {
      row.spec.slots.clear();
    }
  }
}

void QueueIfComplete(Books& books, GangId id) {
  State& state = books.state;
  Gang& gang = state.gangs[id];
  gang.awaits_member &= CountIn(state, gang, Role::kHeld) == 0;
  Refusal count{Rule::kGangIncomplete, gang.name};
  for (const GroupId group : gang.groups) {
    const Group& row = state.groups[group];
    count.needed += row.Needed();
    count.available += row.shape && !gang.awaits_member
                           ? row.Needed()
                           : std::min(row.Needed(), state.roster.Count(group, Role::kHeld));
  }
  const bool is_empty = count.needed == 0 && CountIn(state, gang, Role::kHeld) == 0;
  if (count.available == count.needed && !is_empty) return Enqueue(books, id);
  Dequeue(books, id);
  SetRefusals(books, id, {std::move(count)}, false);
}

// With no member on a node, holding a part of its room could only keep it and others from starting.
void GiveUpIfHollow(Books& books, GangId id, Effort& effort) {
  State& state = books.state;
  Gang& gang = state.gangs[id];
  if (CountPlaced(state, gang) > 0) return;
  ReseatSlots(books, id, effort);
  const uint32_t slots = CountIn(state, gang, Role::kSlot);
  const uint32_t lost = CountIn(state, gang, Role::kLostSlot);
  // A gang that requires nobody lets its members loose.
  const bool requires_any = std::ranges::any_of(
      gang.groups, [&](GroupId group) { return state.groups[group].spec.min > state.groups[group].spec.finished; });
  if (lost == 0 && (slots > 0 || !requires_any)) return;
  MakeWaiting(books, id, "its gang has lost the rest of its room");
  gang.awaits_member = lost == 0;
  // Nor may it hold its place under a limit on applications.
  if (const ApplicationId application = state.applications.Find(gang.spec.application))
    state.applications[application].ran = false;
  books.gangs.notes[id].waiting_since = books.now;
  QueueIfComplete(books, id);
}

void SettleState(Books& books, GangId id, Effort& effort) {
  const Gang& gang = books.state.gangs[id];
  if (gang.state == GangState::kWaiting) Recover(books, id);
  SizeSpareSlots(books, id, effort);
  if (gang.state == GangState::kWaiting) QueueIfComplete(books, id);
  if (gang.state == GangState::kDissolved) {
    for (const GroupId group : gang.groups) LetLoose(books, group);
  }
  if (gang.state != GangState::kStarted) return;
  BalanceSlots(books, id);
  RefreshGuardedAsks(books);
  ReturnSlotsHome(books, id, effort);
}

}  // namespace

void SettleGangs(Books& books, Effort& effort) {
  GangDesk& desk = books.gangs;
  const State& state = books.state;
  ReviewSlots(books);
  std::vector<GangId> gangs = desk.changed.ids();
  if (std::exchange(desk.room_freed, false)) {
    std::ranges::copy_if(desk.broken.ids(), std::back_inserter(gangs),
                         [&](GangId id) { return !desk.changed.Contains(id); });
  }
  desk.changed.Clear();
  std::erase_if(gangs, [&](GangId id) { return !state.gangs.Contains(id) || !state.gangs[id].declared(); });
  std::ranges::sort(gangs, {}, [&](GangId id) {
    const Gang& gang = state.gangs[id];
    return std::tuple(-int64_t{gang.spec.priority}, gang.spec.create_time, gang.sequence);
  });
  effort.Spend(kEffortPerGang * gangs.size());
  // Every slot gets its own room back before any is given other room.
  for (const GangId id : gangs) SettleState(books, id, effort);
  RefreshGuardedAsks(books);
  for (const GangId id : gangs) {
    if (state.gangs[id].state == GangState::kStarted) GiveUpIfHollow(books, id, effort);
    if (state.gangs[id].state == GangState::kStarted) {
      ServeMembers(books, id, effort) ? desk.broken.Insert(id) : desk.broken.Erase(id);
    }
    desk.changed.Erase(id);
    NoteStatusChange(books, id);
    SettleApplication(books, state.applications.Find(state.gangs[id].spec.application));
  }
}

}  // namespace berth
