#include "core/engine/gang_changes.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/engine/application_changes.h"
#include "core/engine/application_life.h"
#include "core/engine/gang_states.h"
#include "core/engine/slots.h"
#include "core/gang/rows.h"
#include "core/model/shared_rows.h"

namespace berth {
namespace {

// No group of a shim's has this application.
constexpr const char* kNoApplication = "";

void RetireGroup(Books& books, GroupId id) {
  RemoveSlots(books, id, "its group is gone");
  books.state.groups[id].declared = false;
  for (const TaskId member : books.state.roster.Of(id, Role::kHeld)) {
    if (!books.HoldOn(member)) books.gangs.MarkUntold(id, member);
  }
  SetRoles(books, id, Role::kLoose, Role::kHeld);
  SetRoles(books, id, Role::kRequired, Role::kSurplus);
  Group& group = books.state.groups[id];
  group.spec = {.name = group.spec.name};
  group.timed_out = group.claimed = 0;
  Release(books.state, id);
}

void ReplaceGroups(Books& books, GangId id, std::vector<GroupSpec> specs) {
  State& state = books.state;
  Gang& gang = state.gangs[id];
  const std::vector<GroupId> old = std::exchange(gang.groups, {});
  for (GroupSpec& spec : specs) {
    const GroupId group = gang.groups.emplace_back(AcquireGroup(state, gang.name, gang.spec.application, spec.name));
    Describe(state, group, spec.shape, gang.spec.scope, spec.labels);
    Group& row = state.groups[group];
    // Until the gang is settled, this is all that is known of its slots.
    if (spec.slots.empty()) spec.slots = std::move(row.spec.slots);
    spec.timed_out = std::max(spec.timed_out, row.spec.timed_out);
    row.spec = std::move(spec);
    row.declared = true;
  }
  for (const GroupId group : old) {
    std::ranges::count(gang.groups, group) > 0 ? Release(state, group) : RetireGroup(books, group);
  }
}

// What an earlier stream was told counts for nothing until this one repeats it, but slots need not move for that.
void ForgetDecisions(Books& books, GangId id) {
  State& state = books.state;
  Gang& gang = state.gangs[id];
  const auto remember_slots = [&](GroupId group) {
    GroupSpec& spec = state.groups[group].spec;
    for (const TaskId slot : state.roster.Of(group, Role::kSlot))
      ++spec.slots[state.nodes[state.tasks[slot].node].name];
    spec.timed_out = std::max(spec.timed_out, state.groups[group].timed_out);
  };
  for (const GroupId group : gang.groups) remember_slots(group);
  remember_slots(gang.own);
  gang.spec.start_time = 0;
  gang.spec.dissolved = gang.state == GangState::kDissolved;
  MakeWaiting(books, id, "the shim has connected again");
  books.gangs.notes[id].told.reset();
}

void Declare(Books& books, GangSpec& spec) {
  State& state = books.state;
  const GroupId own = AcquireGroup(state, spec.id, kNoApplication, "");
  const GangId id = state.groups[own].gang;
  Gang& gang = state.gangs[id];
  gang.own = own;
  gang.sequence = ++state.last_sequence;
  gang.snapshot = state.snapshot;
  gang.awaits_member = false;
  gang.spec = {.create_time = spec.create_time != 0 ? spec.create_time : books.now};
  state.gangs_by_application.emplace(spec.application, id);
  books.gangs.notes[id] = {.waiting_since = gang.spec.create_time,
                           .hold_from = Clamp(Sum{gang.spec.create_time} + books.options.gang_hold_after)};
}

}  // namespace

void UpsertGang(Books& books, GangSpec spec) {
  State& state = books.state;
  const bool implicit = spec.application.empty();
  if (implicit) spec.application = ImplicitApplication(spec.scope);
  GangId id = state.gangs.Find(spec.id);
  if (id && (spec.groups.empty() || spec.application != state.gangs[id].spec.application)) UndeclareGang(books, id);
  if (spec.groups.empty()) return;
  if (id = state.gangs.Find(spec.id); !id || !state.gangs[id].declared()) Declare(books, spec);
  Gang& gang = state.gangs[id = state.gangs.Find(spec.id)];
  if (std::exchange(gang.snapshot, state.snapshot) != state.snapshot) ForgetDecisions(books, id);
  // Its turn, its line and its size may all differ. Its victims' room is planned for again.
  Dequeue(books, id);
  if (spec.create_time == 0) spec.create_time = gang.spec.create_time;
  if (spec.start_time == 0) spec.start_time = gang.spec.start_time;
  spec.dissolved |= gang.spec.dissolved;
  if (spec.domain.keys != gang.spec.domain.keys) gang.domain.reset();
  Release(state, std::exchange(gang.min_resources, AcquireResources(state, spec.min_resources)));
  std::vector<GroupSpec> groups = std::exchange(spec.groups, {});
  gang.spec = std::move(spec);
  gang.implicit = implicit;
  ReplaceGroups(books, id, std::move(groups));
  books.gangs.changed.Insert(id);
}

void UndeclareGang(Books& books, GangId id) {
  State& state = books.state;
  Gang& gang = state.gangs[id];
  if (!gang.declared()) return;
  MakeWaiting(books, id, "its gang is gone");
  ReplaceGroups(books, id, {});
  Release(state, std::exchange(gang.min_resources, {}));
  state.gangs_by_application.erase({gang.spec.application, id});
  books.gangs.status_due.Cancel(id);
  books.gangs.notes[id] = {};
  const ApplicationId application = state.applications.Find(gang.spec.application);
  Release(state, std::exchange(gang.own, {}));
  SettleApplication(books, application);
}

void UndeclareGangsOf(Books& books, const std::string& application) {
  const auto& gangs = books.state.gangs_by_application;
  for (;;) {
    const auto next = gangs.lower_bound({application, GangId{0}});
    if (next == gangs.end() || next->first != application) return;
    UndeclareGang(books, next->second);
  }
}

}  // namespace berth
