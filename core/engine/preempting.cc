#include "core/engine/preempting.h"

#include <algorithm>

#include "core/engine/disruptions.h"
#include "core/engine/gang_holds.h"
#include "core/engine/reservation_changes.h"
#include "core/engine/task_changes.h"
#include "core/gang/rehearsal.h"
#include "core/preemption/over_max.h"
#include "core/preemption/planner.h"
#include "core/preemption/takeover.h"
#include "core/reservation/reservation.h"

namespace berth {
namespace {

constexpr uint64_t kEffortPerAttempt = 30;

// The asks of a cohort differ only in age: the first that is old enough to reclaim, or else the first.
TaskId ChooseAsk(Books& books, const Cohort& cohort, Effort& effort) {
  const State& state = books.state;
  const TaskId first = cohort.asks.begin()->second;
  if (Asker(state, first, books.now).reclaims_at() == kNever) return first;
  const Nanos delay = state.queues[cohort.leaf].policy.preemption_delay;
  Nanos soonest = kNever;
  for (const auto& [seniority, ask] : cohort.asks) {
    effort.Spend(1);
    const Nanos due = Clamp(Sum{seniority.ask_time} + delay);
    if (due <= books.now) return ask;
    soonest = std::min(soonest, due);
  }
  books.agenda.WakeAt(soonest);
  return first;
}

void CarryOut(Books& books, TaskId ask, const Plan& plan, Disruption::Reason reason) {
  const State& state = books.state;
  if (!plan.victims.empty()) {
    BeginDisruption(books,
                    {.ask = state.tasks[ask].name,
                     .reason = reason,
                     .ask_name = DisplayName(state, ask),
                     .queue = state.queues[QueueOf(state, ask)].name},
                    ask, plan.victims);
  }
  Reserve(books, ask, plan.node);
}

// The budget that would have to give way, or nothing if that would not help either.
std::string FindObstacle(State& state, TaskId ask, const Candidates& candidates, Suspects& suspects, Effort& effort) {
  if (!suspects.met_budget()) return "";
  suspects.IgnoreBudgets();
  const std::optional<Plan> plan = PlanPreemption(state, ask, candidates, suspects, effort);
  Trial trial(state);
  return plan ? suspects.FirstBudgetToRefuse(trial, plan->victims) : "";
}

// Takes over the reservation of an ask that this one could stop as soon as it ran. Returns whether there is one.
bool TakeOver(Books& books, const Asker& asker, TaskId ask, Effort& effort) {
  const TaskId loser = FindReservationToTake(books.state, asker, ask, effort);
  if (!loser) return false;
  // The shim acts on a message's reservations first, so what was decided while this one held goes out before.
  if (!books.said.placements.empty() || !books.said.reservations.empty()) {
    effort.SpendAll();
    return true;
  }
  const NodeId node = books.state.tasks[loser].reserved_on;
  CancelReservation(books, loser);
  Reserve(books, ask, node);
  return true;
}

// Returns whether the cohort is worth another try. If not, `obstacle` may name a budget.
bool TryCohort(Books& books, const Cohort& cohort, std::string& obstacle, Effort& effort) {
  State& state = books.state;
  effort.Spend(kEffortPerAttempt);
  const TaskId ask = ChooseAsk(books, cohort, effort);
  const bool passes_hold = PassesHold(books, ask, RequestOf(state, ask));
  if (!passes_hold && !Asker(state, ask, books.now).MayPreempt()) return false;
  NodeFinder& finder = books.dispatcher.finder();
  const auto is_within_quotas = [&] {
    return !CheckAccount(state, cohort.key.account, DemandOf(state, cohort), When::kNow);
  };
  NodeId with_room = finder.Find(state, cohort.key.shape, effort);
  if (with_room && is_within_quotas()) return false;
  if (TakeOver(books, Asker(state, ask, books.now), ask, effort)) return true;

  std::optional<Lift> lift;
  if (passes_hold) {
    lift.emplace(books.SceneFor(effort)).AddHoldOf(books.gangs.starving);
    with_room = finder.Find(state, cohort.key.shape, effort);
    if (with_room && is_within_quotas()) {
      lift.reset();
      if (!books.MayPlace()) return false;
      PlaceAsk(books, ask, with_room);
      return true;
    }
  }
  const Asker asker(state, ask, books.now);
  Suspects suspects(state, books.victims, books.refused_victims, effort,
                    [&](const VictimClass& victims) { return asker.WarrantFor(victims); });
  if (suspects.classes().empty()) return false;

  const Candidates candidates{finder.EligibleNodes(state, cohort.key.shape, effort), with_room,
                              books.being_vacated.ids()};
  const std::optional<Plan> plan = PlanPreemption(state, ask, candidates, suspects, effort);
  if (!plan) {
    obstacle = FindObstacle(state, ask, candidates, suspects, effort);
    return false;
  }
  // Or two preemptors could take turns at spoiling each other's plans.
  effort.Spend(kEffortPerAttempt * books.related_reservations.size());
  if (WouldVoid(state, ask, plan->node, plan->victims, books.related_reservations.ids())) return false;
  lift.reset();
  CarryOut(books, ask, *plan,
           plan->victims.empty() ? Disruption::Reason{} : suspects.WarrantOf(plan->victims.back())->reason);
  return true;
}

void Shed(Books& books, QueueId queue, Effort& effort) {
  State& state = books.state;
  Suspects suspects(state, books.victims, books.refused_victims, effort,
                    [&](const VictimClass& victims) { return OverMaxWarrant(state, queue, victims); });
  // One at a time, so that a refusal holds up no other.
  for (const TaskId victim : PlanShedding(state, queue, suspects)) {
    BeginDisruption(books, {.reason = Disruption::Reason::kOverMax, .queue = state.queues[queue].name}, {}, {victim});
    books.NoteChange();
  }
}

void ShedOverMax(Books& books, Effort& effort) {
  const State& state = books.state;
  const std::map<std::string, Nanos> earlier = std::exchange(books.over_max_since, {});
  if (!state.config || !state.config->preemption_enabled || !state.config->quota_preemption_enabled) return;
  std::vector<QueueId> over;
  for (const QueueId id : state.queues) {
    const Queue& queue = state.queues[id];
    if (queue.config && !queue.draining && queue.policy.quota_preemption_delay != 0 && !OverMax(state, id).empty())
      over.push_back(id);
  }
  // Children first: what they shed counts for their parents too.
  std::ranges::sort(over, std::ranges::greater(), [&](QueueId id) -> const auto& { return state.queues[id].name; });
  for (const QueueId id : over) {
    const Queue& queue = state.queues[id];
    const auto known = earlier.find(queue.name);
    const Nanos since = books.over_max_since[queue.name] = known == earlier.end() ? books.now : known->second;
    if (const Nanos due = Clamp(Sum{since} + queue.policy.quota_preemption_delay); due > books.now) {
      books.agenda.WakeAt(due);
    } else {
      Shed(books, id, effort);
    }
  }
}

}  // namespace

void Preempt(Books& books, Effort& effort) {
  if (books.agenda.BeginRound(books.dispatcher.backlog(), books.now)) ShedOverMax(books, effort);
  // A gang that has lost a slot is owed room before the next preemptor.
  while (!effort.Exhausted() && books.gangs.changed.empty()) {
    const CohortId id = books.agenda.First();
    if (!id) return;
    const int64_t spent_before = effort.spent();
    std::string obstacle;
    if (TryCohort(books, books.dispatcher.backlog().cohorts()[id], obstacle, effort)) continue;
    books.agenda.Failed(id, effort.spent() - spent_before);
    if (books.dispatcher.BlameBudget(id, obstacle)) books.reporter.NoteChange(books.now);
  }
}

}  // namespace berth
