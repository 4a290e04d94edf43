#include "core/engine/gang_turns.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/engine/application_life.h"
#include "core/engine/disruptions.h"
#include "core/engine/gang_holds.h"
#include "core/engine/gang_reports.h"
#include "core/engine/gang_states.h"
#include "core/engine/gang_verdicts.h"
#include "core/engine/proxies.h"
#include "core/engine/slots.h"
#include "core/engine/task_changes.h"
#include "core/gang/outlook.h"
#include "core/gang/rehearsal.h"
#include "core/gang/rows.h"
#include "core/history/task_records.h"
#include "core/reservation/reservation.h"

namespace berth {
namespace {

constexpr uint64_t kEffortPerTurn = 300;
constexpr uint64_t kEffortPerMember = 100;

bool HoldsUpItsLine(const Books& books, const Gang& gang) {
  return gang.needs_nodes && !gang.exceeds_capacity && Sum{gang.spec.create_time} + gang.spec.line_delay <= books.now;
}

// The oldest gang of its line that has yet to be tried, or that holds it up.
GangId FindAhead(const Books& books, const Gang& gang, Effort& effort) {
  if (gang.spec.line.empty()) return {};
  for (const auto& [create_time, sequence, older] : books.gangs.lines.at(gang.spec.line)) {
    if (create_time >= gang.spec.create_time) break;
    effort.Spend(4);
    const TaskId envoy = ProxyOf(books.state, older, Role::kEnvoy);
    if (books.dispatcher.IsOnOffer(envoy) || (!books.HoldOn(envoy) && HoldsUpItsLine(books, books.state.gangs[older])))
      return older;
  }
  return {};
}

void Start(Books& books, GangId id, const Lineup& lineup, const Layout& layout, Effort& effort) {
  State& state = books.state;
  Gang& gang = state.gangs[id];
  RecordForGang(state, ProxyOf(state, id, Role::kEnvoy), events::Change::kSet, events::Detail::kGangStarted,
                layout.domain.value_or(""));
  Dequeue(books, id);
  gang.state = GangState::kStarted;
  gang.start_time = books.now;
  gang.domain = layout.domain;
  books.gangs.notes[id].spare_given_up = false;
  for (size_t i = 0; i < layout.nodes.size(); ++i) {
    const Place& place = lineup.places()[i];
    if (place.member) {
      PlaceAsk(books, place.member, layout.nodes[i], Role::kRequired);
    } else {
      AddSlot(books, place.group, place.shape, place.identity, layout.nodes[i], SlotEnd(gang, books.now));
    }
  }
  effort.Spend(kEffortPerMember * layout.nodes.size());
  books.gangs.changed.Insert(id);
  books.NoteChange();
}

void Preempt(Books& books, GangId id, const Lineup& lineup, const Verdict& verdict) {
  const State& state = books.state;
  const TaskId envoy = ProxyOf(state, id, Role::kEnvoy);
  if (!verdict.plan->victims.empty()) {
    BeginDisruption(books,
                    {.reason = verdict.reason,
                     .ask_name = DisplayName(state, envoy),
                     .queue = state.queues[QueueOf(state, envoy)].name,
                     .gang = state.gangs[id].name},
                    envoy, verdict.plan->victims);
  }
  TakeSeats(books, id, lineup, verdict.plan->layout);
}

void HoldIfDue(Books& books, GangId id, const Lineup& lineup, const Verdict& verdict, Effort& effort) {
  GangNotes& notes = books.gangs.notes[id];
  const bool could_help = verdict.excess ? verdict.quota_could_do : !verdict.ahead;
  if (!could_help || books.state.gangs[id].exceeds_capacity || !IsDueToHold(books, id)) return ReleaseHold(books, id);
  if (verdict.excess) return HoldQuota(books, id, lineup.total(), verdict.excess->quota);
  if (books.gangs.starving == id && notes.seats.size() == lineup.places().size() &&
      notes.seats_landscape == books.state.landscape)
    return;
  notes.seats_landscape = books.state.landscape;
  const Scene scene = books.SceneFor(effort);
  if (books.gangs.starving == id && AreWorthAwaiting(scene, lineup, notes.seats)) return;
  Layout partial;
  {
    Lift lift(scene);
    lift.AddHoldOf(books.gangs.starving);
    partial = FindLayout(scene, lineup);
  }
  const std::optional<Layout> layout = ChooseNodesToAwait(scene, lineup, partial);
  layout ? HoldNodes(books, id, lineup, *layout) : ReleaseHold(books, id);
}

// Parks the gang, unless it has waited for long enough.
void Wait(Books& books, GangId id, Nanos alarm) {
  const GangNotes& notes = books.gangs.notes[id];
  const Gang& gang = books.state.gangs[id];
  if (gang.spec.wait_timeout > 0 && gang.needs_nodes) {
    const Nanos end = Clamp(Sum{notes.waiting_since} + gang.spec.wait_timeout);
    if (end <= books.now) return TimeOut(books, id);
    alarm = std::min(alarm, end);
  }
  if (books.gangs.starving == id) alarm = std::min(alarm, notes.hold_until);
  if (notes.hold_from > books.now) alarm = std::min(alarm, notes.hold_from);
  Park(books, id, alarm);
}

// Returns whether it has started.
bool Decide(Books& books, GangId id, GangId ahead, Effort& effort) {
  State& state = books.state;
  const TaskId envoy = ProxyOf(state, id, Role::kEnvoy);
  const Lineup lineup(books.SceneFor(effort), id, state.tasks[envoy].application);
  Verdict verdict = Judge(books, id, lineup, ahead, effort);
  if (verdict.layout) {
    Start(books, id, lineup, *verdict.layout, effort);
    return true;
  }
  GangNotes& notes = books.gangs.notes[id];
  if (std::exchange(notes.over_quota, verdict.excess.has_value())) notes.waiting_since = books.now;
  notes.tried = true;
  if (books.gangs.hopeless.empty()) books.gangs.hopeless_in = state.landscape;
  state.gangs[id].spare_members = lineup.spare();
  if (verdict.plan) Preempt(books, id, lineup, verdict);
  if (verdict.plan || verdict.awaits_victims) {
    SetRefusals(books, id, {ExplainReservation(state, envoy, notes.seats.front())}, false);
    // Its victims may all have been slots, whose room is free at once.
    if (verdict.plan) return false;
  } else {
    HoldIfDue(books, id, lineup, verdict, effort);
    SetRefusals(books, id, std::move(verdict.refusals), !verdict.excess);
  }
  Wait(books, id, verdict.reclaims_at);
  return false;
}

}  // namespace

void TakeTurn(Books& books, GangId id, Effort& effort) {
  const State& state = books.state;
  // One that preempts has its room already.
  const GangId ahead = IsPreempting(books, id) ? GangId{} : FindAhead(books, state.gangs[id], effort);
  if (ahead && books.dispatcher.IsOnOffer(ProxyOf(state, ahead, Role::kEnvoy))) return TakeTurn(books, ahead, effort);
  const int64_t spent_before = effort.spent();
  effort.Spend(kEffortPerTurn);
  const ApplicationId application = state.tasks[ProxyOf(state, id, Role::kEnvoy)].application;
  const bool is_retry = books.gangs.notes[id].tried;
  const bool started = Decide(books, id, ahead, effort);
  if (is_retry && !started) books.gangs.rounds.Pay(effort.spent() - spent_before, books.now);
  SettleApplication(books, application);
}

void WakeDueGangs(Books& books) {
  GangDesk& desk = books.gangs;
  while (const GangId id = desk.alarms.PopDue(books.now)) {
    // One whose application has been refused gets no turn in which to end its hold.
    if (books.HoldOn(ProxyOf(books.state, id, Role::kEnvoy))) ReleaseHold(books, id);
    Wake(books, id);
  }
  if (!desk.rounds.Begin(books.now)) return;
  desk.room_freed = !desk.broken.empty();
  while (!desk.parked.empty()) Wake(books, desk.parked.ids().back());
  if (std::exchange(desk.hopeless_in, books.state.landscape) == books.state.landscape) return;
  while (!desk.hopeless.empty()) Wake(books, desk.hopeless.ids().back());
}

}  // namespace berth
