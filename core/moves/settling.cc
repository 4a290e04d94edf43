#include "core/moves/settling.h"

#include <algorithm>

#include "core/engine/census_changes.h"
#include "core/moves/bookings.h"
#include "core/moves/ensemble_changes.h"
#include "core/moves/migrations.h"
#include "core/moves/routes.h"
#include "core/moves/steps.h"
#include "core/moves/workload_claims.h"

namespace berth {
namespace {

// The source pays for as long as it is there.
void ReviewBooking(const MoveContext& context, Ensemble& ensemble, Workload& workload, const Copies& copies) {
  Books& books = context.books;
  if (copies.running) workload.last_node = copies.position;
  const bool is_planned = ensemble.solved() ? workload.booking.node == workload.target
                                            : ensemble.edited || copies.ask || !workload.last_node.empty();
  if (copies.running || (copies.move == nullptr && !is_planned)) return Unbook(books, workload.booking);
  // As after a restart, or when the placement of its copy has failed.
  if (!workload.booking && copies.move != nullptr)
    workload.booking = Book(books, copies.move->about.to, workload.shape, workload.identity, "");
  if (!workload.booking) return;
  Rebook(books, workload.booking, copies.source || !copies.ending.empty() ? "" : PayerOf(books, ensemble));
  if (std::string loss = FindLoss(books.state, workload.booking); !loss.empty())
    GiveUpRoom(context, ensemble, workload, std::move(loss));
}

void ReviewRequest(const MoveContext& context, Ensemble& ensemble, const Workload& workload, const Copies& copies) {
  const auto request = context.moves.requests.find(workload.request);
  if (request == context.moves.requests.end()) return;
  if (copies.running && context.books.state.tasks[copies.running].name == request->second.allocation) return;
  AnswerRequest(context, workload.request, Migration::State::kRefused, "It is not running.");
  SolveSoon(context.moves, ensemble, true);
}

void NotePositions(const MoveContext& context, Ensemble& ensemble, const std::vector<Copies>& copies) {
  for (size_t i = 0; i < copies.size(); ++i) {
    Workload& workload = ensemble.workloads[i];
    const std::string& position = copies[i].position;
    if (std::exchange(workload.position, position) != position && position != workload.target)
      SolveSoon(context.moves, ensemble, true);
  }
}

EnsemblePlan DescribePlan(const MoveContext& context, const Ensemble& ensemble, const std::vector<Copies>& copies) {
  EnsemblePlan plan = ensemble.verdict;
  plan.ensemble = ensemble.spec.id;
  plan.version = ensemble.spec.version;
  bool is_applied = true;
  for (size_t i = 0; i < copies.size(); ++i) {
    const Workload& workload = ensemble.workloads[i];
    const Copies& its = copies[i];
    const bool is_startable = its.is_absent() && workload.booking && workload.move.empty();
    plan.workloads.push_back({workload.spec.name, ensemble.solved() ? workload.target : its.position,
                              its.is_absent() ? "" : its.end(), is_startable});
    is_applied &= its.running && workload.move.empty() && !its.is_outdated && its.position == workload.target;
  }
  const Fabric& fabric = context.moves.fabric;
  for (const Flow& flow : ensemble.flows) {
    const std::string& from = copies[flow.spec.source].end();
    const std::string& to = copies[flow.spec.target].end();
    plan.flows.push_back({flow.spec.name, flow.active.route, fabric.Measure(flow.active.route, from, to).value_or(0),
                          !from.empty() && !to.empty() && Serves(fabric, flow.spec, flow.active, from, to)});
  }
  if (!ensemble.solved()) return plan;
  plan.message = ensemble.waits_for;
  if (is_applied) plan.state = EnsemblePlan::State::kApplied;
  return plan;
}

}  // namespace

void SettleEnsemble(const MoveContext& context, Ensemble& ensemble) {
  Books& books = context.books;
  std::vector<Copies> copies = FindCopies(context, ensemble);
  for (size_t i = 0; i < copies.size(); ++i) {
    LearnFromCopies(books.state, ensemble, ensemble.workloads[i], copies[i]);
    ReviewBooking(context, ensemble, ensemble.workloads[i], copies[i]);
    ReviewRequest(context, ensemble, ensemble.workloads[i], copies[i]);
  }
  RefreshGuardedAsks(books);
  NotePositions(context, ensemble, FindCopies(context, ensemble));
  TakeSteps(context, ensemble);
  ClaimBookings(context, ensemble);
  copies = FindCopies(context, ensemble);
  NotePositions(context, ensemble, copies);
  const Traffic before = ensemble.traffic;
  SwitchRoutes(context.moves.fabric, ensemble, copies);
  // Another ensemble may be waiting for that bandwidth.
  if (ensemble.traffic != before) books.NoteChange();
  if (ensemble.edited) return;
  EnsemblePlan plan = DescribePlan(context, ensemble, copies);
  if (plan != ensemble.told) books.said.plans.push_back(ensemble.told.emplace(std::move(plan)));
}

}  // namespace berth
