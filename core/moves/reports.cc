#include "core/moves/reports.h"

#include <algorithm>

#include "core/moves/bookings.h"
#include "core/moves/ensemble_changes.h"
#include "core/moves/migrations.h"

namespace berth {
namespace {

using Step = MigrationReport::Step;

constexpr Nanos kFirstRetry = 30 * kSecond;
constexpr uint32_t kMostDoublings = 5;
constexpr size_t kMaxRequests = 10'000;

// Empty if the solver is to consider it.
absl::string_view CheckRequest(const MoveState& moves, const Workload* workload, const std::string& from,
                               const std::string& to) {
  if (workload == nullptr) return "Its workload is not declared.";
  if (workload->spec.moving == Moving::kNever) return "Its workload is pinned.";
  if (!workload->move.empty() || moves.requests.contains(workload->request)) return "It is being moved already.";
  return from == to ? "It runs there already." : "";
}

void HeedRequest(const MoveContext& context, const MigrationReport& report) {
  MoveState& moves = context.moves;
  const State& state = context.books.state;
  if (!moves.requests.try_emplace(report.id, MoveRequest{report.allocation, report.to}).second) return;
  moves.requests_stirred = true;
  if (moves.requests.size() > kMaxRequests)
    return AnswerRequest(context, report.id, Migration::State::kRefused, "Too many requests are waiting.");
  const TaskId source = state.tasks.Find(report.allocation);
  if (!source) return;
  const Task& task = state.tasks[source];
  if (!task.node || !task.mobility || task.mobility->ensemble.empty()) return;
  Workload* workload = FindWorkload(moves, task.mobility->ensemble, task.mobility->workload);
  const absl::string_view why = CheckRequest(moves, workload, state.nodes[task.node].name, report.to);
  if (!why.empty()) return AnswerRequest(context, report.id, Migration::State::kRefused, std::string(why));
  workload->request = report.id;
  workload->retry_at = 0;
  SolveSoon(moves, moves.ensembles.at(task.mobility->ensemble), true);
}

void Withdraw(const MoveContext& context, const std::string& id) {
  if (context.moves.requests.erase(id) == 0) return;
  for (auto& [name, ensemble] : context.moves.ensembles) {
    if (std::ranges::count(ensemble.workloads, id, &Workload::request) > 0) SolveSoon(context.moves, ensemble, true);
  }
}

void Restore(const MoveContext& context, const MigrationReport& report) {
  Books& books = context.books;
  const State& state = books.state;
  if (report.to.empty()) {
    books.said.rejections.push_back(
        {Rejection::Kind::kMigration, report.id, "to: must not be empty in a migration that the core does not know"});
    return;
  }
  context.moves.requests.erase(report.id);
  Move& move = RestoreMove(context, report);
  if (!move.about.ensemble.empty()) {
    // Settling its ensemble books the room.
    Workload* workload = FindWorkload(context.moves, move.about.ensemble, move.about.workload);
    if (workload == nullptr) return CancelMove(books, move, "Its workload is not declared.");
    if (!workload->move.empty()) return CancelMove(books, move, "Its workload is being moved already.");
    workload->move = report.id;
    Unbook(books, workload->booking);
    context.moves.stirred.insert(move.about.ensemble);
    return;
  }
  if (report.claimed) return;
  if (const TaskId source = state.tasks.Find(report.allocation)) {
    move.booking = Book(books, report.to, state.tasks[source].shape, state.tasks[source].identity, "");
  } else {
    move.booking = Book(books, {.node = report.to, .shape = MakeShape(report.request), .scope = report.scope}, "");
  }
}

void Finish(const MoveContext& context, const Move& move, const MigrationReport& report) {
  Workload* workload = FindWorkload(context.moves, move.about.ensemble, move.about.workload);
  if (workload != nullptr && workload->move == report.id) {
    workload->move.clear();
    context.moves.stirred.insert(move.about.ensemble);
    if (std::exchange(workload->revised_in_move, false) || report.step == Step::kDone) {
      workload->undone = 0;
    } else if (!move.cancelled()) {
      workload->pinned_to.clear();
      workload->retry_at = context.books.now + (kFirstRetry << std::min(workload->undone++, kMostDoublings));
      SolveSoon(context.moves, context.moves.ensembles.at(move.about.ensemble), true);
    }
  }
  EndMove(context, report.id, &report);
}

}  // namespace

void HeedReport(const MoveContext& context, const MigrationReport& report) {
  const auto known = context.moves.moves.find(report.id);
  const bool is_known = known != context.moves.moves.end();
  switch (report.step) {
    case Step::kRequested:
      if (!is_known) HeedRequest(context, report);
      return;
    case Step::kUnderWay:
      return is_known ? RecordStep(context.books, known->second, report.message) : Restore(context, report);
    case Step::kDone:
    case Step::kUndone:
      return is_known ? Finish(context, known->second, report) : Withdraw(context, report.id);
  }
}

}  // namespace berth
