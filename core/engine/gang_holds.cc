#include "core/engine/gang_holds.h"

#include <algorithm>

#include "core/engine/application_life.h"
#include "core/engine/proxies.h"
#include "core/gang/rows.h"
#include "core/preemption/laws.h"

namespace berth {
namespace {

// Work that never ends may stand in the way, so a hold has an end, and as long a pause follows. Both double each time,
// so that any work that does end is outlasted.
constexpr Nanos kFirstHold = 600 * kSecond;
constexpr int kMostDoublings = 10;

Nanos LengthOfHold(const GangNotes& notes) { return kFirstHold << std::min(notes.holds, kMostDoublings); }

void BecomeStarving(Books& books, GangId gang) {
  GangDesk& desk = books.gangs;
  if (desk.starving && desk.starving != gang) {
    const ApplicationId application = ApplicationOfGang(books, desk.starving);
    ReleaseHold(books, desk.starving);
    SettleApplication(books, application);
  }
  desk.starving = gang;
  GangNotes& notes = desk.notes[gang];
  if (notes.hold_until <= books.now) notes.hold_until = books.now + LengthOfHold(notes);
}

}  // namespace

bool IsPreempting(const Books& books, GangId gang) {
  return books.gangs.starving != gang && ProxyOf(books.state, gang, Role::kSeat);
}

bool PassesHold(const Books& books, TaskId ask, const Resources& request) {
  const State& state = books.state;
  if (!books.gangs.starving) return false;
  const TaskId envoy = ProxyOf(state, books.gangs.starving, Role::kEnvoy);
  if (state.tasks[ask].preemption.pinned || Outranks(state, ask, envoy)) return true;
  return QueueOf(state, ask) != QueueOf(state, envoy) && !Outranks(state, envoy, ask) &&
         Asker(state, ask, request, books.now).reclaims();
}

void TakeSeats(Books& books, GangId gang, const Lineup& lineup, const Layout& layout) {
  ReleaseHold(books, gang);
  Totals covered;
  for (size_t i = 0; i < layout.nodes.size(); ++i) {
    const Place& place = lineup.places()[i];
    covered.Add(books.state.shapes[place.shape].request);
    AddProxy(books, books.state.gangs[gang].own, Role::kSeat, place.shape, place.identity, layout.nodes[i]);
  }
  if (const Resources rest = Uncovered(lineup.total(), covered); !rest.empty())
    AddProxy(books, gang, Role::kRemainder, rest);
  books.gangs.notes[gang].seats = layout.nodes;
  books.gangs.notes[gang].seats_domain = layout.domain;
  books.NoteChange();
}

void ReleaseHold(Books& books, GangId gang) {
  const GroupId own = books.state.gangs[gang].own;
  if (books.state.roster.Count(own, Role::kSeat, Role::kQuotaHold) > 0) books.NoteChange();
  RemoveProxies(books, own, Role::kSeat);
  RemoveProxies(books, own, Role::kQuotaHold);
  RemoveProxies(books, own, Role::kRemainder);
  books.gangs.notes[gang].seats.clear();
  if (books.gangs.starving == gang) books.gangs.starving = {};
}

bool IsDueToHold(Books& books, GangId gang) {
  GangDesk& desk = books.gangs;
  GangNotes& notes = desk.notes[gang];
  if (desk.starving == gang && notes.hold_until <= books.now) {
    notes.hold_from = books.now + LengthOfHold(notes);
    ++notes.holds;
    ReleaseHold(books, gang);
  }
  const State& state = books.state;
  return notes.hold_from <= books.now &&
         (!desk.starving || desk.starving == gang ||
          Outranks(state, ProxyOf(state, gang, Role::kEnvoy), ProxyOf(state, desk.starving, Role::kEnvoy)));
}

void HoldNodes(Books& books, GangId gang, const Lineup& lineup, const Layout& layout) {
  TakeSeats(books, gang, lineup, layout);
  BecomeStarving(books, gang);
}

void HoldQuota(Books& books, GangId gang, const Resources& total, QuotaId quota) {
  State& state = books.state;
  const std::vector<QuotaId>& quotas =
      state.accounts[state.applications[ApplicationOfGang(books, gang)].account].quotas;
  const auto position = static_cast<uint32_t>(std::ranges::find(quotas, quota) - quotas.begin());
  if (ProxyOf(state, gang, Role::kQuotaHold) && state.gangs[gang].held_quota == position) return;
  ReleaseHold(books, gang);
  state.gangs[gang].held_quota = position;
  AddProxy(books, gang, Role::kQuotaHold, total);
  BecomeStarving(books, gang);
  books.NoteChange();
}

}  // namespace berth
