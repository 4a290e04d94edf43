#include "core/engine/gang_states.h"

#include <utility>

#include "core/census/shapes.h"
#include "core/engine/application_life.h"
#include "core/engine/gang_holds.h"
#include "core/engine/gang_reports.h"
#include "core/engine/proxies.h"
#include "core/engine/reservation_changes.h"
#include "core/engine/slots.h"
#include "core/gang/domains.h"
#include "core/gang/rows.h"

namespace berth {

void Enqueue(Books& books, GangId id) {
  const Gang& gang = books.state.gangs[id];
  books.gangs.notes[id].tried = false;
  if (ProxyOf(books.state, id, Role::kEnvoy)) return Wake(books, id);
  AddProxy(books, id, Role::kEnvoy, {});
  if (!gang.spec.line.empty()) books.gangs.lines[gang.spec.line].emplace(gang.spec.create_time, gang.sequence, id);
}

void Dequeue(Books& books, GangId id) {
  GangDesk& desk = books.gangs;
  const Gang& gang = books.state.gangs[id];
  const TaskId envoy = ProxyOf(books.state, id, Role::kEnvoy);
  if (!envoy) return;
  SetRefusals(books, id, {}, false);
  books.state.gangs[id].exceeds_capacity = false;
  desk.notes[id].landscape = 0;
  ReleaseHold(books, id);
  RemoveProxy(books, envoy);
  desk.parked.Erase(id);
  desk.hopeless.Erase(id);
  desk.alarms.Cancel(id);
  if (gang.spec.line.empty()) return;
  const auto line = desk.lines.find(gang.spec.line);
  line->second.erase({gang.spec.create_time, gang.sequence, id});
  if (line->second.empty()) desk.lines.erase(line);
  desk.NoteFreedRoom(books.now);
}

void Park(Books& books, GangId id, Nanos alarm) {
  books.dispatcher.ParkEnvoy(books.state, ProxyOf(books.state, id, Role::kEnvoy));
  const GangNotes& notes = books.gangs.notes[id];
  // The reason that it is given must follow its quotas and its line.
  const Refusals& refusals = books.state.gangs[id].refusals;
  const bool is_behind = !refusals.empty() && refusals.front().rule == Rule::kGangAhead;
  (notes.hopeless && !notes.over_quota && !is_behind ? books.gangs.hopeless : books.gangs.parked).Insert(id);
  if (alarm != kNever) books.gangs.alarms.SetUnlessSooner(id, alarm);
  for (const GroupId group : books.state.gangs[id].groups) {
    if (!books.gangs.untold.Of(group).empty()) books.gangs.untold_groups.Insert(group);
  }
}

void Wake(Books& books, GangId id) {
  books.gangs.parked.Erase(id);
  books.gangs.hopeless.Erase(id);
  books.dispatcher.OfferEnvoy(books.state, ProxyOf(books.state, id, Role::kEnvoy));
}

void MakeWaiting(Books& books, GangId id, absl::string_view why) {
  Gang& gang = books.state.gangs[id];
  Dequeue(books, id);
  gang.state = GangState::kWaiting;
  gang.start_time = 0;
  gang.domain.reset();
  gang.refusals.clear();
  for (const GroupId group : gang.groups) {
    RemoveSlots(books, group, why);
    SetRoles(books, group, Role::kLoose, Role::kHeld);
    SetRoles(books, group, Role::kRequired, Role::kSurplus);
    books.state.groups[group].timed_out = 0;
  }
  RemoveSlots(books, gang.own, why);
  RemoveProxies(books, gang.own, Role::kRemainder);
  books.gangs.broken.Erase(id);
  books.gangs.changed.Insert(id);
}

void TimeOut(Books& books, GangId id) {
  Gang& gang = books.state.gangs[id];
  const bool fails = gang.spec.fails_on_timeout;
  NoteGangTimeout(books, ApplicationOfGang(books, id), fails);
  Dequeue(books, id);
  gang.state = fails ? GangState::kFailed : GangState::kDissolved;
  if (fails) SetRefusals(books, id, {{Rule::kGangFailed, gang.name}}, false);
  books.gangs.changed.Insert(id);
}

void SetRole(Books& books, TaskId member, Role role) {
  State& state = books.state;
  const Task& task = state.tasks[member];
  if (task.reserved_on) CancelReservation(books, member);
  const ShapeId old = task.shape;
  const auto& spec = state.shapes[old].spec;
  const ShapeId shape = AcquireShape(
      state, task.node ? spec : Confined(role == Role::kLoose ? &state.gangs[GangOf(state, member)] : nullptr, spec),
      state.identities[task.identity].scope);
  books.Edit(member, [&](Task& row) {
    row.role = role;
    row.shape = shape;
  });
  Release(state, old);
}

void SetRoles(Books& books, GroupId group, Role from, Role to) {
  for (const TaskId member : std::vector(books.state.roster.Of(group, from))) SetRole(books, member, to);
}

}  // namespace berth
