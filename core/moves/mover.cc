#include "core/moves/mover.h"

#include <algorithm>

#include "core/moves/bookings.h"
#include "core/moves/clearing.h"
#include "core/moves/ensemble_changes.h"
#include "core/moves/migrations.h"
#include "core/moves/ordinary.h"
#include "core/moves/reports.h"
#include "core/moves/settling.h"
#include "core/moves/solving.h"
#include "core/moves/sweep.h"

namespace berth {
namespace {

// Changes come in bursts.
constexpr Nanos kRoundDelay = kSecond / 5;
constexpr Nanos kNodeChangePause = kSecond / 2;

bool HasInterests(const Books& books, const MoveState& moves) {
  return !moves.ensembles.empty() || !moves.moves.empty() || !moves.requests.empty() || moves.clearing ||
         !books.moves.owned_allocations.empty();
}

void NoteNodeChange(MoveState& moves, Nanos now) {
  if (!moves.ensembles.empty()) moves.nodes_due = std::min(moves.nodes_due, std::max(now, moves.nodes_rest_until));
}

void SolveAll(MoveState& moves, Nanos now) {
  moves.nodes_due = kNever;
  moves.nodes_rest_until = now + kNodeChangePause;
  for (auto& [id, ensemble] : moves.ensembles) {
    SolveSoon(moves, ensemble, false);
    moves.stirred.insert(id);
  }
}

// Other work has come or gone. A search that could not prove its plan the best is not repeated for that alone.
void BeginRound(const MoveContext& context) {
  MoveState& moves = context.moves;
  for (auto& [id, ensemble] : moves.ensembles) {
    if (ensemble.due || ensemble.solve) continue;
    if (!ensemble.solved() || ensemble.verdict.exact || ensemble.postponed || !ensemble.waits_for.empty()) {
      ensemble.due = ensemble.is_retry = true;
      moves.due.push_back(id);
    } else {
      moves.stirred.insert(id);
    }
  }
  moves.requests_stirred = !moves.requests.empty();
  if (!context.books.state.config || context.books.moves.owned_allocations.empty()) return;
  if (moves.sweep) {
    moves.rounds.WakeAt(context.books.now + kRoundDelay);
  } else {
    moves.sweep.emplace();
  }
}

void SettleStirred(const MoveContext& context) {
  MoveState& moves = context.moves;
  for (;;) {
    moves.stirred.merge(std::exchange(context.books.moves.changed_ensembles, {}));
    if (moves.stirred.empty()) return;
    for (const std::string& id : std::exchange(moves.stirred, {})) {
      if (const auto found = moves.ensembles.find(id); found != moves.ensembles.end())
        SettleEnsemble(context, found->second);
    }
  }
}

}  // namespace

Mover::Mover() : state_(std::make_unique<MoveState>()) {}
Mover::Mover(const Mover& other) : state_(std::make_unique<MoveState>(*other.state_)) {}
Mover::~Mover() = default;

Mover& Mover::operator=(const Mover& other) {
  if (this != &other) *state_ = *other.state_;
  return *this;
}

void Mover::BeginSnapshot(Books& books) {
  MoveState& moves = *state_;
  Effort uncounted(0);
  const MoveContext context{books, moves, uncounted};
  EndClearing(context);
  while (!moves.moves.empty()) EndMove(context, std::string(moves.moves.begin()->first), nullptr);
  moves.requests.clear();
  moves.stored_reports.clear();
  moves.sweep.reset();
  for (const auto& [name, network] : moves.fabric.networks()) moves.unseen_networks.insert(name);
  for (auto& [id, ensemble] : moves.ensembles) {
    for (Workload& workload : ensemble.workloads) {
      Unbook(books, workload.booking);
      workload.move.clear();
    }
    ensemble.told.reset();
    SolveSoon(moves, ensemble, true);
  }
}

void Mover::EndSnapshot(Books& books) {
  MoveState& moves = *state_;
  MoveInputs rest{.removed_networks = {moves.unseen_networks.begin(), moves.unseen_networks.end()},
                  .reports = std::exchange(moves.stored_reports, {})};
  moves.unseen_networks.clear();
  for (const auto& [id, ensemble] : moves.ensembles) {
    if (ensemble.snapshot != books.state.snapshot) rest.removed_ensembles.push_back(id);
  }
  // A workload's migration goes ahead of a request for another.
  std::ranges::stable_partition(
      rest.reports, [&](const MigrationReport& report) { return report.step == MigrationReport::Step::kUnderWay; });
  Apply(books, std::move(rest));
}

void Mover::Apply(Books& books, MoveInputs inputs) {
  MoveState& moves = *state_;
  Effort uncounted(0);
  const MoveContext context{books, moves, uncounted};
  for (NetworkSpec& network : inputs.networks) {
    moves.unseen_networks.erase(network.name);
    moves.fabric.Set(std::move(network));
  }
  for (const std::string& name : inputs.removed_networks) moves.fabric.Remove(name);
  if (moves.fabric.Compile()) NoteNodeChange(moves, books.now);
  for (EnsembleSpec& ensemble : inputs.ensembles) UpsertEnsemble(context, std::move(ensemble));
  for (const std::string& id : inputs.removed_ensembles) RemoveEnsemble(context, id);
  for (MigrationReport& report : inputs.reports) {
    if (books.in_snapshot) {
      std::erase_if(moves.stored_reports, [&](const MigrationReport& older) { return older.id == report.id; });
      moves.stored_reports.push_back(std::move(report));
    } else {
      HeedReport(context, report);
    }
  }
}

void Mover::Settle(Books& books, Effort& effort) {
  MoveState& moves = *state_;
  const MoveContext context{books, moves, effort};
  while (!moves.alarms.empty() && moves.alarms.begin()->first <= books.now) {
    const std::string id = moves.alarms.extract(moves.alarms.begin()).value().second;
    Ensemble& ensemble = moves.ensembles.at(id);
    ensemble.alarm = kNever;
    if (std::ranges::any_of(ensemble.workloads, [](const Workload& it) { return it.undone > 0; }))
      SolveSoon(moves, ensemble, false);
    moves.stirred.insert(id);
  }
  if (std::exchange(moves.seen_node_version, books.moves.node_version) != books.moves.node_version)
    NoteNodeChange(moves, books.now);
  if (moves.nodes_due <= books.now) SolveAll(moves, books.now);
  if (std::exchange(moves.requests_stirred, false)) TryRequests(context);
  SettleStirred(context);
  SettleOrdinaryMoves(context);
  SettleClearing(context);
  if (std::exchange(moves.seen_version, books.moves.version) != books.moves.version && HasInterests(books, moves))
    moves.rounds.WakeAt(books.now + kRoundDelay);
}

void Mover::Search(Books& books, bool is_quiet, Effort& effort) {
  MoveState& moves = *state_;
  const MoveContext context{books, moves, effort};
  if (moves.rounds.Begin(books.now)) BeginRound(context);
  if (moves.sweep) {
    CarryOnSweep(context, is_quiet);
    moves.rounds.Pay(effort.spent(), books.now);
  }
  SolveEnsembles(context);
}

void Mover::RestartSearches() {
  while (!state_->solving.empty()) SolveSoon(*state_, state_->ensembles.at(state_->solving.front()), true);
}

bool Mover::HasWork(const Books& books) const {
  const MoveState& moves = *state_;
  return !moves.due.empty() || !moves.solving.empty() || !moves.stirred.empty() || moves.sweep ||
         moves.requests_stirred || !books.moves.changed_ensembles.empty() ||
         (moves.seen_version != books.moves.version && HasInterests(books, moves));
}

Nanos Mover::NextDeadline() const {
  const MoveState& moves = *state_;
  return std::min({moves.rounds.Next(), moves.nodes_due, moves.alarms.empty() ? kNever : moves.alarms.begin()->first,
                   moves.clearing ? moves.clearing->deadline : kNever});
}

}  // namespace berth
