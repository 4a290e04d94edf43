#include "core/engine/gang_reports.h"

#include <algorithm>
#include <utility>

#include "core/gang/rows.h"
#include "core/gang/status.h"
#include "core/history/task_records.h"

namespace berth {
namespace {

// A status lists every slot, so one for each claim would cost the square of a gang's size.
constexpr Nanos kStatusDelay = kSecond / 10;
constexpr size_t kMembersPerNotice = 1000;
constexpr uint64_t kEffortPerMember = 10;

void TellSome(Books& books, GroupId group, Effort& effort) {
  const State& state = books.state;
  GangDesk& desk = books.gangs;
  Waiting waiting{.refusals = ExplainHeldMember(state, group)};
  const GangId gang = state.groups[group].gang;
  // They are told once it has had its turn.
  if (waiting.refusals.empty() ||
      (state.groups[group].declared && !desk.notes[gang].tried && ProxyOf(state, gang, Role::kEnvoy))) {
    return desk.untold_groups.Erase(group);
  }
  while (!desk.untold.Of(group).empty() && waiting.asks.size() < kMembersPerNotice) {
    const TaskId member = desk.untold.Of(group).back();
    waiting.asks.push_back(state.tasks[member].name);
    desk.MarkTold(member);
  }
  effort.Spend(kEffortPerMember * waiting.asks.size());
  books.said.waiting.push_back(std::move(waiting));
}

}  // namespace

void SetRefusals(Books& books, GangId id, Refusals refusals, bool needs_nodes) {
  State& state = books.state;
  Gang& gang = state.gangs[id];
  if (std::exchange(gang.needs_nodes, needs_nodes) != needs_nodes) {
    RecordForGang(state, ProxyOf(state, id, Role::kEnvoy), needs_nodes ? events::Change::kAdd : events::Change::kRemove,
                  events::Detail::kGangDemand);
  }
  if (refusals == gang.refusals) return;
  const bool is_news = CauseOf(refusals) != CauseOf(gang.refusals);
  gang.refusals = std::move(refusals);
  books.gangs.status_due.SetUnlessSooner(id, books.now + (is_news ? 0 : kStatusDelay));
  if (!is_news || gang.refusals.empty()) return;
  for (const GroupId group : gang.groups) {
    for (const TaskId member : state.roster.Of(group, Role::kHeld)) {
      if (!books.HoldOn(member)) books.gangs.MarkUntold(group, member);
    }
  }
}

void NoteStatusChange(Books& books, GangId id) {
  const std::optional<GangStatus>& told = books.gangs.notes[id].told;
  // A call without an epoch ends as soon as there is nothing to do.
  const bool at_once = !told || told->state != ShownState(books.state, id) || books.session.epoch == 0;
  books.gangs.status_due.SetUnlessSooner(id, books.now + (at_once ? 0 : kStatusDelay));
}

Refusals ExplainHeldMember(const State& state, GroupId id) {
  const Group& group = state.groups[id];
  const Gang& gang = state.gangs[group.gang];
  if (!group.declared) return {{Rule::kGangUnknown, gang.name}};
  if (gang.state == GangState::kWaiting || gang.state == GangState::kFailed) return gang.refusals;
  if (!group.spec.max) return {};
  return {{.rule = Rule::kGangFull, .subject = gang.name, .limit = *group.spec.max}};
}

void ReportGangs(Books& books, Effort& effort) {
  GangDesk& desk = books.gangs;
  while (!effort.Exhausted()) {
    const GangId id = desk.status_due.PopDue(books.now);
    if (!id) break;
    GangStatus status = StatusOf(books.state, id);
    effort.Spend(kEffortPerMember * (1 + CountIn(books.state, books.state.gangs[id], Role::kSlot)));
    if (std::exchange(desk.notes[id].told, status) != status) books.said.gangs.push_back(std::move(status));
  }
  // What a change means for them is not known yet.
  if (!desk.changed.empty()) return;
  while (!desk.untold_groups.empty() && !effort.Exhausted()) TellSome(books, desk.untold_groups.ids().back(), effort);
}

}  // namespace berth
