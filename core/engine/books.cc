#include "core/engine/books.h"

#include <algorithm>

#include "core/census/shapes.h"
#include "core/census/tallies.h"
#include "core/placement/relation_rules.h"
#include "core/queues/charges.h"

namespace berth {
namespace {

// After a change that frees no room, but may bring a victim, a budget or a neighbour.
constexpr Nanos kGangRoundDelay = kSecond / 5;

bool IsBeingVacated(const Load& load) {
  return std::ranges::any_of(load.leaving,
                             [&](const Totals::Entry& each) { return each.value > load.reserved[each.resource]; });
}

// Whether a reservation's prospect may depend on this quota, with or without a task of this size.
bool IsTight(const Quota& quota, const Resources& request) {
  return std::ranges::any_of(quota.max, [&](const Amount& max) {
    const Amount* held = FindAmount(request, max.resource);
    const Sum reserved = quota.load.reserved[max.resource];
    return held != nullptr && reserved > 0 && quota.load.used[max.resource] + reserved + held->value > max.value;
  });
}

// A member may have gained or lost its node.
Role RoleAfterEdit(const Task& task) {
  if (IsProxy(task.role)) return task.role;
  if (task.node) return task.role == Role::kRequired ? Role::kRequired : Role::kSurplus;
  return task.role == Role::kLoose ? Role::kLoose : Role::kHeld;
}

}  // namespace

void Books::Enter(TaskId id) {
  Task& task = state.tasks[id];
  if (task.group) {
    task.role = RoleAfterEdit(task);
    NoteGangChange(task);
  }
  if (task.phase == Phase::kWaiting) {
    task.variant = AcquireVariant(state, task);
    if (task.reserved_on && task.role != Role::kSeat && HasHardRelations(state.shapes[task.variant]))
      related_reservations.Insert(id);
  }
  moves.Note(id, task, true);
  Charge(state, id, 1);
  NoteLoadChange(id, true);
  task.phase == Phase::kWaiting ? EnterWaiting(id) : victims.Add(state, id);
}

void Books::EnterWaiting(TaskId id) {
  const Task& task = state.tasks[id];
  if (IsProxy(task.role)) {
    if (task.role == Role::kEnvoy && !HoldOn(id)) dispatcher.AddAsk(state, id);
  } else if (HoldOn(id)) {
    untold_held.Insert(id);
  } else if (task.role == Role::kHeld) {
    gangs.MarkUntold(task.group, id);
  } else {
    const CohortId cohort = dispatcher.AddAsk(state, id);
    reporter.AddAsk(cohort, id);
    agenda.Add(dispatcher.backlog(), cohort);
  }
}

void Books::NoteGangChange(const Task& task) {
  if (task.role <= Role::kLostSlot) gangs.changed.Insert(state.groups[task.group].gang);
}

void Books::Withdraw(TaskId id) {
  if (state.tasks[id].phase != Phase::kWaiting) {
    victims.Remove(id);
  } else if (const CohortId cohort = dispatcher.backlog().CohortOf(id)) {
    reporter.RemoveAsk(state, dispatcher.backlog(), id);
    if (dispatcher.RemoveAsk(state, id)) agenda.Drop(cohort);
  } else {
    untold_held.Erase(id);
    gangs.MarkTold(id);
  }
  if (state.tasks[id].group) NoteGangChange(state.tasks[id]);
  moves.Note(id, state.tasks[id], false);
  Charge(state, id, -1);
  related_reservations.Erase(id);
  NoteLoadChange(id, false);
  if (const ShapeId variant = std::exchange(state.tasks[id].variant, {})) Release(state, variant);
}

void Books::NoteLoadChange(TaskId id, bool entered) {
  const Task& task = state.tasks[id];
  const AccountId account = task.application ? state.applications[task.application].account : AccountId{};
  if (account) dispatcher.ApplicationChanged(state, task.application);
  if (!entered && account && (task.role == Role::kQuotaHold || task.role == Role::kRemainder)) {
    dispatcher.QuotasLoosened(state, account);
    gangs.NoteFreedRoom(now);
  }
  const NodeId node = SeatOf(task);
  if (!node) return;
  ++gangs.room_version;
  NoteCensusChange(task, entered);
  // A task that goes may leave a slot as the only holder of a token.
  if (state.nodes[node].slots > 0 && (entered || state.shapes[task.shape].rows)) gangs.doubted_nodes.Insert(node);
  // Every edit begins with a withdrawal, so whatever else frees room, such as starting to leave, is noticed too.
  if (entered) {
    dispatcher.RoomTaken(state, node);
  } else {
    dispatcher.RoomFreed(state, node);
    if (account) dispatcher.QuotasLoosened(state, account);
    doubted_reservations.Erase(id);
    gangs.NoteFreedRoom(now);
  }
  if (task.leaving || task.reserved_on) {
    IsBeingVacated(state.nodes[node].load) ? being_vacated.Insert(node) : being_vacated.Erase(node);
  }
  if (state.reserved.empty()) return;
  DoubtReservationsOn(node);
  all_reservations_doubted |= account && std::ranges::any_of(state.accounts[account].quotas, [&](QuotaId quota) {
                                return IsTight(state.quotas[quota], RequestOf(state, id));
                              });
}

void Books::NoteCensusChange(const Task& task, bool came) {
  if (state.identities[task.identity].selections.empty() && !state.shapes[task.shape].rows) return;
  dispatcher.watchlist().NoteTask(state, task, came);
  DoubtRelatedReservations();
}

void Books::DoubtRelatedReservations() {
  for (const TaskId ask : related_reservations.ids()) doubted_reservations.Insert(ask);
}

void Books::DoubtReservationsOn(NodeId node) {
  for (const TaskId ask : state.node_reservations.Of(node)) {
    if (state.tasks[ask].role != Role::kSeat) doubted_reservations.Insert(ask);
  }
}

void Books::NoteChange() {
  ++moves.version;
  reporter.NoteChange(now);
  agenda.NoteChange(now);
  if (!gangs.parked.empty() || !gangs.broken.empty()) gangs.rounds.WakeAt(now + kGangRoundDelay);
}

std::optional<Refusal> Books::HoldOn(TaskId id) const {
  const Application& application = state.applications[state.tasks[id].application];
  if (!application.declared) return Refusal{.rule = Rule::kApplicationUnknown, .subject = application.name};
  if (!state.config) return Refusal{.rule = Rule::kNoConfiguration, .subject = state.config_problem};
  if (application.refusal) return *application.refusal;
  if (const std::string* reason = retries.ReasonOf(id)) {
    return Refusal{.rule = Rule::kPlacementFailed, .subject = *reason};
  }
  if (const Mobility* mobility = state.tasks[id].mobility.get(); mobility != nullptr && !mobility->ensemble.empty())
    return Refusal{.rule = Rule::kAwaitsPlan, .subject = mobility->ensemble};
  if (const auto detained = moves.detained.find(id); detained != moves.detained.end()) return detained->second;
  return std::nullopt;
}

}  // namespace berth
