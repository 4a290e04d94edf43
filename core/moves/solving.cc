#include "core/moves/solving.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "core/engine/application_changes.h"
#include "core/engine/census_changes.h"
#include "core/history/records.h"
#include "core/moves/ensemble_changes.h"
#include "core/moves/migrations.h"
#include "core/moves/obstacle_text.h"
#include "core/moves/routes.h"
#include "core/moves/settling.h"
#include "core/moves/survey.h"
#include "core/text/refusal_text.h"

namespace berth {
namespace {

constexpr size_t kMostSearches = 8;
constexpr uint32_t kSlicesOfASmallSearch = 20;
constexpr int64_t kLeastSearchEffort = 50'000;
constexpr uint64_t kEffortPerTurn = 300;
constexpr Nanos kFirstHold = 10 * kSecond;
constexpr uint32_t kMostDoublings = 4;
constexpr Nanos kCoolingTime = 600 * kSecond;

using PlanState = EnsemblePlan::State;

void RecordVerdict(State& state, const Ensemble& ensemble) {
  const EnsemblePlan& verdict = ensemble.verdict;
  const EnsembleSpec& spec = ensemble.spec;
  const std::string application = spec.application.empty() ? ImplicitApplication(spec.scope) : spec.application;
  const std::string message = ensemble.solved()
                                  ? absl::StrCat("Group ", spec.id, " has ", verdict.exact ? "the best" : "a good",
                                                 " plan, with a score of ", FormatScore(verdict.score), ".")
                                  : absl::StrCat("Group ", spec.id, " has no plan. ", verdict.message);
  Record(state,
         {events::Type::kApplication, events::Change::kSet,
          ensemble.solved() ? events::Detail::kPlanSolved : events::Detail::kPlanUnsolved},
         {.scope = spec.scope, .application = application, .message = message});
}

// A search that only confirms the last one is no news.
void Conclude(const MoveContext& context, Ensemble& ensemble, EnsemblePlan verdict, bool is_news) {
  const EnsemblePlan& old = ensemble.verdict;
  const bool was_edited = std::exchange(ensemble.edited, false);
  is_news |= was_edited || verdict.state != old.state || verdict.workload != old.workload || verdict.flow != old.flow ||
             CauseOf(verdict.refusals) != CauseOf(old.refusals);
  verdict.solve_time = is_news ? context.books.now : old.solve_time;
  ensemble.verdict = std::move(verdict);
  ensemble.superseded = false;
  ensemble.is_large = ensemble.solve && ensemble.solve->slices > kSlicesOfASmallSearch;
  ensemble.solve.reset();
  if (is_news) RecordVerdict(context.books.state, ensemble);
  // At once, so that no other search counts on the same room.
  SettleEnsemble(context, ensemble);
}

void ConcludeUnsolved(const MoveContext& context, Ensemble& ensemble, EnsemblePlan verdict) {
  // A request that stood in the way is refused, and the rest is solved without it.
  bool had_request = false;
  for (Workload& workload : ensemble.workloads) {
    if (!context.moves.requests.contains(workload.request)) continue;
    AnswerRequest(context, std::exchange(workload.request, ""), Migration::State::kRefused, verdict.message);
    had_request = true;
  }
  if (had_request) {
    ensemble.solve.reset();
    return SolveSoon(context.moves, ensemble, false);
  }
  for (Flow& flow : ensemble.flows) flow.planned = flow.active;
  Conclude(context, ensemble, std::move(verdict), false);
}

// Takes the solution's bandwidth, unless links have changed or others have taken it meanwhile.
bool TakeRoutes(Fabric& fabric, Ensemble& ensemble, const Solve& solve, const solver::Solution& solution) {
  const std::vector<Flow> before = ensemble.flows;
  for (size_t i = 0; i < before.size(); ++i) {
    const RouteSpec route = i < solution.routes.size() ? solve.graph->Name(solution.routes[i]) : RouteSpec();
    ensemble.flows[i].planned = ensemble.flows[i].active = {route, before[i].spec.bandwidth};
  }
  TakeBandwidth(fabric, ensemble);
  const bool holds = std::ranges::all_of(ensemble.flows, [&](const Flow& flow) {
    return Serves(fabric, flow.spec, flow.planned, solve.hosts[solution.hosts[flow.spec.source]],
                  solve.hosts[solution.hosts[flow.spec.target]]);
  });
  for (size_t i = 0; i < before.size(); ++i) ensemble.flows[i].active = before[i].active;
  if (!holds) ensemble.flows = before;
  TakeBandwidth(fabric, ensemble);
  return holds;
}

// Whether everything could stay as it is, so that any move is only for gain.
bool CouldStay(const MoveContext& context, const Ensemble& ensemble, const Solve& solve) {
  for (size_t i = 0; i < solve.stances.size(); ++i) {
    const Stance& stance = solve.stances[i];
    if (!stance.stays || context.moves.requests.contains(ensemble.workloads[i].request) ||
        (stance.excused && solve.solver.value().solution().hosts[i] != stance.host))
      return false;
  }
  return std::ranges::all_of(ensemble.flows, [&](const Flow& flow) {
    const std::string& from = solve.hosts[solve.stances[flow.spec.source].host];
    const std::string& to = solve.hosts[solve.stances[flow.spec.target].host];
    const Fabric& fabric = context.moves.fabric;
    return Serves(fabric, flow.spec, flow.active, from, to) || Serves(fabric, flow.spec, flow.planned, from, to);
  });
}

void Hold(Ensemble& ensemble, Nanos now) {
  if (now - std::exchange(ensemble.heated_at, now) >= kCoolingTime) ensemble.heat = 0;
  ensemble.is_held = true;
  ensemble.held_until = ensemble.heat == 0 ? 0 : now + (kFirstHold << std::min(ensemble.heat - 1, kMostDoublings));
}

// Returns false if the solution no longer holds.
bool Adopt(const MoveContext& context, Ensemble& ensemble) {
  const Solve& solve = ensemble.solve.value();
  const solver::Solution& solution = solve.solver.value().solution();
  const bool could_stay = CouldStay(context, ensemble, solve);
  const Traffic before = ensemble.traffic;
  if (!TakeRoutes(context.moves.fabric, ensemble, solve, solution)) return false;
  if (ensemble.traffic != before) context.books.NoteChange();
  EnsemblePlan verdict{.state = PlanState::kApplying, .exact = solution.exact};
  bool is_news = false;
  for (size_t i = 0; i < solution.hosts.size(); ++i) {
    Workload& workload = ensemble.workloads[i];
    const std::string& node = solve.hosts[solution.hosts[i]];
    is_news |= std::exchange(workload.target, node) != node;
    verdict.score += ScoreOf(workload.spec, node);
  }
  if (is_news) Hold(ensemble, context.books.now);
  if (is_news || !could_stay) ensemble.is_voluntary = could_stay;
  Conclude(context, ensemble, std::move(verdict), is_news);
  return true;
}

// Returns whether a search is under way.
bool Begin(const MoveContext& context, Ensemble& ensemble) {
  State& state = context.books.state;
  // Or every ensemble on a link that has shrunk would leave it, where one is enough.
  ensemble.postponed = !ensemble.edited && AwaitsBandwidth(context.moves, ensemble);
  if (ensemble.postponed) return false;
  ++state.counters.solves;
  const std::vector<Copies> copies = FindCopies(context, ensemble);
  for (size_t i = 0; i < copies.size(); ++i) LearnFromCopies(state, ensemble, ensemble.workloads[i], copies[i]);
  RefreshGuardedAsks(context.books);
  std::vector<uint32_t> all(copies.size());
  std::iota(all.begin(), all.end(), 0);
  if (std::optional<Refusal> refusal = CheckGrowth(context.books, ensemble, copies, all)) {
    ConcludeUnsolved(context, ensemble,
                     {.exact = true, .message = DescribeGroupRefusal(*refusal), .refusals = {*refusal}});
    return false;
  }
  BeginSurvey(context, ensemble, copies);
  return true;
}

void CarryOn(const MoveContext& context, Ensemble& ensemble) {
  Solve& solve = ensemble.solve.value();
  ++solve.slices;
  std::optional<EnsemblePlan> failure;
  bool holds = false;
  {
    Referee referee(context, ensemble);
    if (!solve.solver) Survey(context, ensemble, referee);
    const auto judge = [&](absl::Span<const int32_t> hosts, Effort& effort) {
      const int64_t before = context.effort.spent();
      std::vector<int32_t> misfits = referee.Judge(hosts);
      if (&effort != &context.effort) effort.Spend(context.effort.spent() - before);
      return misfits;
    };
    // Setting the stage may have used up the slice, and the search must still get on.
    Effort least(kLeastSearchEffort);
    if (!solve.solver || !solve.solver->Advance(judge, context.effort.Exhausted() ? least : context.effort)) return;
    const solver::Solution& solution = solve.solver->solution();
    holds = solution.feasible && referee.Holds(solution.hosts);
    if (!solution.feasible)
      ExplainObstacle(context, ensemble, referee, failure.emplace(EnsemblePlan{.exact = solution.exact}));
  }
  if (failure) {
    if (!failure->exact) failure->message += " The search gave up, so a plan may still exist.";
    return ConcludeUnsolved(context, ensemble, *std::move(failure));
  }
  const bool was_outdated = std::exchange(ensemble.outdated, false);
  if (holds && Adopt(context, ensemble)) return;
  if (was_outdated) {
    context.moves.rounds.WakeAt(context.books.now + kSecond);
    return ConcludeUnsolved(context, ensemble, {.message = "The room that was found for it has been taken."});
  }
  ensemble.outdated = true;
  ensemble.solve.reset();
  SolveSoon(context.moves, ensemble, false);
}

}  // namespace

void SolveEnsembles(const MoveContext& context) {
  MoveState& moves = context.moves;
  while (!context.effort.Exhausted()) {
    // A new one goes first, so that a small ensemble need not wait for a large one.
    const auto waiting = std::ranges::find_if(moves.due, [&](const auto& id) { return !moves.ensembles.at(id).solve; });
    const bool begins = waiting != moves.due.end() && moves.solving.size() < kMostSearches;
    if (!begins && moves.solving.empty()) return;
    const auto next = begins ? waiting : moves.solving.begin();
    Ensemble& ensemble = moves.ensembles.at(*next);
    (begins ? moves.due : moves.solving).erase(next);
    const int64_t spent_before = context.effort.spent();
    const bool is_retry = ensemble.is_retry;
    ensemble.due &= !begins;
    if (!begins || Begin(context, ensemble)) CarryOn(context, ensemble);
    if (ensemble.solve) moves.solving.push_back(ensemble.spec.id);
    context.effort.Spend(kEffortPerTurn);
    if (is_retry) moves.rounds.Pay(context.effort.spent() - spent_before, context.books.now);
  }
}

}  // namespace berth
