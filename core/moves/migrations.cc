#include "core/moves/migrations.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/engine/disruptions.h"
#include "core/history/records.h"
#include "core/moves/bookings.h"
#include "core/moves/forms.h"
#include "core/preemption/budgets.h"

namespace berth {
namespace {

using events::Change;
using events::Detail;

constexpr Nanos kSparedTime = 30 * kSecond;
constexpr size_t kEndedKept = 1000;
constexpr size_t kStepsKept = 32;

// Work on a node that is gone serves nobody, so no budget protects it.
BudgetVerdict BudgetOf(const State& state, TaskId source) {
  return state.nodes[state.tasks[source].node].declared ? CheckBudgets(state, source) : BudgetVerdict{};
}

void NameSource(const State& state, const Task& task, Move& move) {
  move.name = task.display_name;
  move.scope = state.identities[task.identity].scope;
  if (task.application) move.application = state.applications[task.application].name;
}

void MarkSource(Books& books, TaskId source, Move& move) {
  State& state = books.state;
  const Task& task = state.tasks[source];
  NameSource(state, task, move);
  if (task.disruption != 0) return;
  books.Edit(source, [&](Task& row) {
    row.disruption = ++state.last_disruption;
    row.moving = true;
  });
  const BudgetId budget = move.about.overlaps || task.end_time != 0 ? BudgetId{} : BudgetOf(state, source).budget;
  if (budget) state.budget_victims.Add(budget, source);
}

void RecordMove(State& state, const Move& move, Change change, Detail detail, absl::string_view message) {
  const ApplicationId application = state.applications.Find(move.application);
  const QueueId queue = application ? state.applications[application].queue : QueueId{};
  Record(state, {events::Type::kApplication, change, detail},
         {.task = move.about.allocation,
          .pod = move.name,
          .scope = move.scope,
          .application = move.application,
          .node = move.about.to,
          .queue = queue ? state.queues[queue].name : absl::string_view(),
          .message = message});
}

void AddStep(MoveStory& story, Nanos now, const std::string& message) {
  if (message.empty() || (!story.steps.empty() && story.steps.back().message == message)) return;
  if (story.steps.size() == kStepsKept) story.steps.erase(story.steps.begin());
  story.steps.push_back({now, message});
}

void KeepEnded(const MoveContext& context, Move move, MoveStory::Outcome outcome) {
  std::deque<Move>& ended = context.moves.ended;
  move.story.outcome = outcome;
  move.story.end_time = context.books.now;
  if (ended.size() == kEndedKept) ended.pop_front();
  ended.push_back(std::move(move));
}

// A snapshot ends every move, and then restores those that go on.
void ResumeStory(const MoveContext& context, Move& move) {
  std::deque<Move>& ended = context.moves.ended;
  const auto before = std::ranges::find_if(ended, [&](const Move& other) {
    return other.story.outcome == MoveStory::Outcome::kOpen && other.about.id == move.about.id;
  });
  move.story.start_time = context.books.now;
  if (before != ended.end()) {
    move.name = before->name;
    move.story = std::move(before->story);
    move.story.end_time = 0;
    ended.erase(before);
  }
  AddStep(move.story, context.books.now, move.last_step);
}

void KeepRefused(const MoveContext& context, const Migration& answer) {
  const State& state = context.books.state;
  Move move{.about = answer,
            .story = {.reason = answer.reason, .why = answer.message, .start_time = context.books.now}};
  if (const TaskId source = state.tasks.Find(answer.allocation)) {
    NameSource(state, state.tasks[source], move);
    if (const NodeId node = state.tasks[source].node) move.about.from = state.nodes[node].name;
  }
  KeepEnded(context, std::move(move), MoveStory::Outcome::kRefused);
}

}  // namespace

std::string CheckConcurrency(const MoveContext& context, size_t count) {
  const size_t limit = context.books.options.max_concurrent_moves;
  const size_t sent = std::ranges::count_if(context.moves.moves, [&](const auto& each) {
    // One that waits for proof that its lost source has stopped disturbs nothing, and may wait for long.
    const Migration& about = each.second.about;
    return each.second.sent && (about.overlaps || FindDeclared(context.books.state, about.from));
  });
  if (sent + count <= limit) return "";
  return absl::StrCat("At most ", limit, " migrations may be under way at once.");
}

std::string CheckBudgetsFor(State& state, const std::vector<TaskId>& sources) {
  std::string refusal;
  std::vector<TaskId> spent;
  for (const TaskId source : sources) {
    const BudgetVerdict verdict = BudgetOf(state, source);
    if (!verdict.allows) {
      refusal = absl::StrCat("The disruption budget ", state.budgets[verdict.budget].name, " does not allow it.");
      break;
    }
    if (verdict.budget && !state.budget_victims.OwnerOf(source))
      state.budget_victims.Add(verdict.budget, spent.emplace_back(source));
  }
  for (const TaskId source : spent) state.budget_victims.Remove(source);
  return refusal;
}

Move& AddMove(const MoveContext& context, TaskId source, Migration about) {
  State& state = context.books.state;
  const Task& task = state.tasks[source];
  // The time sets it apart from those of an earlier run.
  if (about.id.empty()) about.id = absl::StrCat("move-", context.books.now / 1'000'000, "-", ++state.last_sequence);
  about.allocation = task.name;
  about.from = state.nodes[task.node].name;
  about.ensemble = task.mobility->ensemble;
  about.workload = task.mobility->workload;
  context.moves.requests.erase(about.id);
  Move& move = context.moves.moves[about.id];
  move = {.about = std::move(about), .owner = task.mobility->owner};
  MarkSource(context.books, source, move);
  return move;
}

Move& RestoreMove(const MoveContext& context, const MigrationReport& report) {
  const State& state = context.books.state;
  Move& move = context.moves.moves[report.id];
  move = {.about = {.id = report.id,
                    .allocation = report.allocation,
                    .from = report.from,
                    .to = report.to,
                    .ensemble = report.mobility.ensemble,
                    .workload = report.mobility.workload},
          .sent = true,
          .last_step = report.message,
          .scope = report.scope,
          .application = report.application,
          .owner = report.mobility.owner};
  ResumeStory(context, move);
  const auto ensemble = context.moves.ensembles.find(move.about.ensemble);
  if (ensemble != context.moves.ensembles.end() && ensemble->second.positions.contains(move.about.workload)) {
    const Workload& workload = ensemble->second.workloads[ensemble->second.positions[move.about.workload]];
    move.about.overlaps = workload.spec.moving == Moving::kOverlapping;
  }
  if (const TaskId source = state.tasks.Find(report.allocation); source && state.tasks[source].node)
    MarkSource(context.books, source, move);
  return move;
}

void SendMove(Books& books, Move& move) {
  move.sent = true;
  move.story = {.reason = move.about.reason, .why = move.about.message, .start_time = books.now};
  books.said.migrations.push_back(move.about);
  ++books.state.counters.started_migrations;
  RecordMove(books.state, move, Change::kAdd, Detail::kMigrationStarted,
             absl::StrCat("From ", move.about.from, " to ", move.about.to, ". ", move.about.message));
}

void CancelMove(Books& books, Move& move, std::string why) {
  Unbook(books, move.booking);
  if (move.cancelled()) return;
  move.about.state = Migration::State::kCancelled;
  move.about.message = std::move(why);
  books.said.migrations.push_back(move.about);
  AddStep(move.story, books.now, "Cancelled: " + move.about.message);
  RecordMove(books.state, move, Change::kSet, Detail::kMigrationCancelled, move.about.message);
}

void RecordStep(Books& books, Move& move, const std::string& message) {
  if (message.empty() || std::exchange(move.last_step, message) == message) return;
  AddStep(move.story, books.now, message);
  RecordMove(books.state, move, Change::kSet, Detail::kMigrationStep, message);
}

void EndMove(const MoveContext& context, const std::string& id, const MigrationReport* report) {
  Books& books = context.books;
  State& state = books.state;
  Move move = std::move(context.moves.moves.extract(id).mapped());
  const bool is_undone = report != nullptr && report->step == MigrationReport::Step::kUndone;
  Unbook(books, move.booking);
  if (const TaskId source = state.tasks.Find(move.about.allocation); source && state.tasks[source].moving) {
    books.Edit(source, [&](Task& /*task*/) { ForgetDisruption(books, source); });
    if (is_undone && !move.cancelled()) books.refused_victims.Pause(source, "", books.now + kSparedTime);
  }
  books.NoteChange();
  if (report == nullptr) {
    if (move.sent) KeepEnded(context, std::move(move), MoveStory::Outcome::kOpen);
    return;
  }
  ++(is_undone ? state.counters.undone_migrations : state.counters.done_migrations);
  RecordMove(state, move, Change::kRemove, is_undone ? Detail::kMigrationUndone : Detail::kMigrationDone,
             report->message);
  AddStep(move.story, books.now, report->message);
  KeepEnded(context, std::move(move), is_undone ? MoveStory::Outcome::kUndone : MoveStory::Outcome::kDone);
}

void AnswerRequest(const MoveContext& context, const std::string& id, Migration::State state, std::string message) {
  const auto found = context.moves.requests.find(id);
  if (found == context.moves.requests.end()) return;
  MoveRequest& request = found->second;
  if (state == Migration::State::kWaiting && std::exchange(request.told, message) == message) return;
  context.books.said.migrations.push_back(
      {.id = id, .state = state, .allocation = request.allocation, .to = request.to, .message = std::move(message)});
  if (state != Migration::State::kRefused) return;
  KeepRefused(context, context.books.said.migrations.back());
  context.moves.requests.erase(found);
}

}  // namespace berth
