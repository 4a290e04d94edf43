#include "core/moves/clearing.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/engine/gang_holds.h"
#include "core/engine/gang_states.h"
#include "core/engine/gang_turns.h"
#include "core/engine/task_changes.h"
#include "core/gang/domains.h"
#include "core/gang/rows.h"
#include "core/moves/bookings.h"
#include "core/moves/clearing_plan.h"
#include "core/moves/migrations.h"
#include "core/moves/ordinary.h"
#include "core/queues/limits.h"
#include "core/reservation/reservation.h"

namespace berth {
namespace {

constexpr Nanos kClearingTime = 600 * kSecond;
constexpr size_t kNamesShown = 3;
constexpr size_t kDomainsTried = 8;

// The gang starts by its own search, so that must find the room too.
bool FindsRoomAfter(const Scene& scene, const Lineup& lineup, ClearingPlan& plan) {
  Forms forms(scene);
  Lift lift(scene);
  Rehearsal rehearsal(scene, {});
  for (const Relocation& move : plan.moves) {
    lift.Add(move.source);
    rehearsal.Put(forms.AddLike(move.source), move.to);
  }
  const Layout layout = FindLayout(scene, lineup);
  if (!layout.whole()) return false;
  for (size_t i = 0; i < layout.nodes.size(); ++i) plan.arrivals[i] = {lineup.places()[i], layout.nodes[i]};
  return true;
}

std::optional<ClearingPlan> PlanForGang(const MoveContext& context, TaskId envoy, const NodeSet& nodes) {
  const Books& books = context.books;
  const GangId id = GangOf(books.state, envoy);
  const Gang& gang = books.state.gangs[id];
  if (!gang.needs_nodes || gang.exceeds_capacity || IsPreempting(books, id) ||
      std::ranges::count(gang.refusals, Rule::kGangShort, &Refusal::rule) == 0)
    return std::nullopt;
  const Scene scene = context.scene();
  const Lineup lineup(scene, id, books.state.tasks[envoy].application);
  Lift lift(scene);
  if (books.gangs.starving == id) lift.AddHoldOf(id);
  std::vector<Place> places;
  for (const Kind& kind : lineup.kinds()) {
    for (const uint32_t i : kind.places) places.push_back(lineup.places()[i]);
  }
  const DomainSpec& spec = gang.spec.domain;
  std::optional<ClearingPlan> best;
  const auto consider = [&](const NodeSet* domain) {
    std::optional<ClearingPlan> plan = PlanClearing(context, places, nodes, domain);
    if (plan && (!best || plan->moves.size() < best->moves.size()) && FindsRoomAfter(scene, lineup, *plan))
      best = std::move(plan);
  };
  if (spec.keys.empty() || spec.preferred) {
    consider(nullptr);
    return best;
  }
  // Those with the most room are the last.
  const std::vector<Domain> domains = FindDomains(scene, spec, lineup);
  for (size_t i = 1; i <= std::min(domains.size(), kDomainsTried); ++i) consider(&domains[domains.size() - i].nodes);
  return best;
}

std::optional<ClearingPlan> PlanForAsk(const MoveContext& context, TaskId ask, const NodeSet& nodes) {
  const State& state = context.books.state;
  const Task& task = state.tasks[ask];
  const Application& application = state.applications[task.application];
  if (task.reserved_on ||
      CheckAccount(state, application.account, {RequestOf(state, ask), !application.started}, When::kNow))
    return std::nullopt;
  return PlanClearing(context, {{ask, {}, task.shape, task.variant, task.identity}}, nodes, nullptr);
}

void Detain(Books& books, TaskId ask, const ClearingPlan& plan) {
  std::vector<std::string> names;
  for (const Relocation& move : plan.moves) {
    if (names.size() < kNamesShown) names.push_back(DisplayName(books.state, move.source));
  }
  books.Edit(ask, [&](Task& /*task*/) {
    books.moves.detained[ask] = {
        .rule = Rule::kRoomBeingCleared,
        .subject = absl::StrCat(absl::StrJoin(names, ", "), plan.moves.size() > names.size() ? " and others" : ""),
        .nearest_node = books.state.nodes[plan.arrivals.front().node].name};
  });
}

// The ask, or the gang's envoy. None if it no longer waits.
TaskId FindWaiter(const Books& books, const Clearing& clearing) {
  const State& state = books.state;
  if (const GangId gang = state.gangs.Find(clearing.gang)) return ProxyOf(state, gang, Role::kEnvoy);
  const TaskId ask = state.tasks.Find(clearing.ask);
  return books.moves.detained.contains(ask) ? ask : TaskId{};
}

bool FitsAnyway(const MoveContext& context, TaskId ask) {
  const Scene scene = context.scene();
  Forms forms(scene);
  return static_cast<bool>(scene.finder.Find(scene.state, forms.AddLike(ask).variant, scene.effort));
}

}  // namespace

bool BeginClearing(const MoveContext& context, TaskId ask, const NodeSet& nodes) {
  Books& books = context.books;
  const State& state = books.state;
  const bool is_gang = state.tasks[ask].role == Role::kEnvoy;
  const std::optional<ClearingPlan> plan = (is_gang ? PlanForGang : PlanForAsk)(context, ask, nodes);
  if (!plan || plan->moves.empty()) return false;
  Clearing clearing{.deadline = books.now + kClearingTime};
  (is_gang ? clearing.gang : clearing.ask) = state.tasks[ask].name;
  for (const Arrival& arrival : plan->arrivals)
    clearing.bookings.push_back(
        Book(books, state.nodes[arrival.node].name, arrival.place.shape, arrival.place.identity, ""));
  if (!is_gang) Detain(books, ask, *plan);
  for (const Relocation& move : plan->moves) {
    clearing.sources.push_back(state.tasks[move.source].name);
    PlanOrdinaryMove(context, move.source,
                     {.to = state.nodes[move.to].name,
                      .reason = Migration::Reason::kDefragmentation,
                      .message = absl::StrCat("It makes room for ", DisplayName(state, ask), ".")});
  }
  context.moves.clearing = std::move(clearing);
  SettleOrdinaryMoves(context);
  return true;
}

void SettleClearing(const MoveContext& context) {
  if (!context.moves.clearing) return;
  Books& books = context.books;
  State& state = books.state;
  const Clearing& clearing = *context.moves.clearing;
  const TaskId waiter = FindWaiter(books, clearing);
  const bool is_gang = !clearing.gang.empty();
  const bool is_free = std::ranges::none_of(clearing.sources, [&](const auto& id) { return !!state.tasks.Find(id); });
  const bool is_lost =
      std::ranges::any_of(clearing.bookings, [&](const Booking& booking) { return !FindLoss(state, booking).empty(); });
  if (waiter && !is_free && !is_lost && books.now < clearing.deadline && (is_gang || !FitsAnyway(context, waiter)))
    return;
  const NodeId node = FindDeclared(state, clearing.bookings.front().node);
  EndClearing(context);
  // Ahead of the backlog, or others would take the room and the moves would have been in vain.
  if (!waiter || !is_free || books.HoldOn(waiter)) return;
  if (is_gang) {
    Wake(books, GangOf(state, waiter));
    TakeTurn(books, GangOf(state, waiter), context.effort);
  } else if (node && state.tasks[waiter].role != Role::kHeld && ProspectOn(state, waiter, node) == Prospect::kNow) {
    PlaceAsk(books, waiter, node);
  }
}

void EndClearing(const MoveContext& context) {
  std::optional<Clearing> clearing = std::exchange(context.moves.clearing, std::nullopt);
  if (!clearing) return;
  Books& books = context.books;
  for (Booking& booking : clearing->bookings) Unbook(books, booking);
  if (const TaskId ask = books.state.tasks.Find(clearing->ask); books.moves.detained.contains(ask))
    books.Edit(ask, [&](Task& /*task*/) { books.moves.detained.erase(ask); });
  std::vector<std::string> unsent;
  for (const auto& [id, move] : context.moves.moves) {
    if (!move.sent) unsent.push_back(id);
  }
  for (const std::string& id : unsent) EndMove(context, id, nullptr);
}

}  // namespace berth
