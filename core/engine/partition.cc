#include "core/engine/partition.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/census/shapes.h"
#include "core/engine/admission.h"
#include "core/engine/application_changes.h"
#include "core/engine/application_life.h"
#include "core/engine/census_changes.h"
#include "core/engine/disruptions.h"
#include "core/engine/gang_changes.h"
#include "core/engine/gang_counts.h"
#include "core/engine/gang_reports.h"
#include "core/engine/gang_settling.h"
#include "core/engine/gang_turns.h"
#include "core/engine/node_changes.h"
#include "core/engine/preempting.h"
#include "core/engine/reservation_changes.h"
#include "core/engine/task_changes.h"
#include "core/gang/packers.h"
#include "core/history/records.h"
#include "core/preemption/budgets.h"

namespace berth {
namespace {

constexpr uint64_t kEffortPerPlacement = 100;
constexpr uint64_t kEffortPerHeldAsk = 50;

}  // namespace

Partition::Partition(PartitionOptions options) {
  books_.options = options;
  Reconfigure(books_, nullptr, "none has been given yet");
}

void Partition::Configure(std::shared_ptr<const PartitionConfig> config, std::string problem, Nanos now) {
  books_.now = now;
  Reconfigure(books_, std::move(config), std::move(problem));
  for (const ApplicationId id : books_.state.applications) SettleApplication(books_, id);
  books_.agenda.SetFloor(std::nullopt);
  books_.NoteChange();
}

absl::Status Partition::Open(const Session& session) {
  const Session& owner = books_.session;
  if (session.dry_run && !owner.dry_run && owner.epoch != 0)
    return absl::FailedPreconditionError("a real shim owns it, so a dry run needs another partition or core");
  const bool ends_dry_run = owner.dry_run && !session.dry_run && session.epoch != 0;
  if (session.epoch < owner.epoch && !ends_dry_run) {
    return absl::FailedPreconditionError(
        absl::StrCat("a shim with epoch ", books_.session.epoch, " owns it, and this stream has ",
                     session.epoch == 0 ? "no epoch" : absl::StrCat("the older epoch ", session.epoch)));
  }
  books_.session = session;
  books_.in_snapshot = session.epoch != 0;
  books_.stored_reservations.clear();
  deciding_ = !books_.in_snapshot;
  if (books_.in_snapshot) {
    ++books_.state.snapshot;
    mover_.BeginSnapshot(books_);
  }
  return absl::OkStatus();
}

void Partition::Apply(Batch batch, Nanos now) {
  State& state = books_.state;
  books_.now = now;
  next_in_line_ = {};
  const Totals capacity_before = state.capacity;
  for (NodeSpec& node : batch.nodes) UpsertNode(books_, std::move(node));
  for (ApplicationSpec& application : batch.applications) UpsertApplication(books_, std::move(application));
  for (GangSpec& gang : batch.gangs) UpsertGang(books_, std::move(gang));
  state.tasks.VisitPrefetched(batch.tasks, &TaskSpec::id, [&](TaskSpec& task) { UpsertTask(books_, std::move(task)); });
  state.tasks.VisitPrefetched(batch.confirmations, &Confirmation::ask,
                              [&](const Confirmation& confirmation) { ConfirmPlacement(books_, confirmation); });
  for (Failure& failure : batch.failures) FailPlacement(books_, std::move(failure));
  state.tasks.VisitPrefetched(batch.releases, std::identity(), [&](const std::string& name) {
    if (const TaskId id = state.tasks.Find(name)) ReleaseTask(books_, id);
  });
  for (const std::string& name : batch.removed_gangs) {
    if (const GangId id = state.gangs.Find(name)) UndeclareGang(books_, id);
  }
  for (const std::string& name : batch.removed_applications) RemoveApplication(name);
  for (const std::string& name : batch.removed_nodes) {
    if (const NodeId id = state.nodes.Find(name)) RemoveNode(books_, id);
  }
  for (BudgetSpec& budget : batch.budgets) UpsertBudget(state, std::move(budget));
  for (const std::string& name : batch.removed_budgets) {
    if (const BudgetId id = state.budgets.Find(name)) RemoveBudget(state, id);
  }
  for (const DisruptionFailure& failure : batch.disruption_failures) FailDisruption(books_, failure);
  for (ScopeSpec& scope : batch.scopes) UpsertScope(books_, std::move(scope));
  for (const std::string& name : batch.removed_scopes) RemoveScope(books_, name);
  mover_.Apply(books_, std::move(batch.moves));
  RefreshGuardedAsks(books_);
  if (batch.snapshot_complete && std::exchange(books_.in_snapshot, false)) {
    ForgetWhatSnapshotOmitted();
    state.complete_snapshot = state.snapshot;
    mover_.EndSnapshot(books_);
    RestoreReservations(books_);
    deciding_ = true;
  }
  const auto same = [](const Totals::Entry& left, const Totals::Entry& right) {
    return left.resource == right.resource && left.value == right.value;
  };
  if (!std::ranges::is_permutation(capacity_before, state.capacity, same)) RecordCapacity(state);
  books_.agenda.SetFloor(std::nullopt);
  books_.NoteChange();
}

void Partition::RemoveApplication(const std::string& name) {
  const State& state = books_.state;
  UndeclareGangsOf(books_, name);
  const ApplicationId id = state.applications.Find(name);
  if (!id) return;
  while (!state.application_tasks.Of(id).empty()) ReleaseTask(books_, state.application_tasks.Of(id).back());
  if (state.applications.Contains(id)) UndeclareApplication(books_, id);
}

void Partition::ForgetWhatSnapshotOmitted() {
  State& state = books_.state;
  for (const GangId id : state.gangs) {
    if (state.gangs[id].snapshot != state.snapshot) UndeclareGang(books_, id);
  }
  for (const TaskId id : state.tasks) {
    if (state.tasks[id].snapshot != state.snapshot) ReleaseTask(books_, id);
  }
  for (const ApplicationId id : state.applications) {
    const Application& application = state.applications[id];
    if (application.declared && application.snapshot != state.snapshot) UndeclareApplication(books_, id);
  }
  for (const NodeId id : state.nodes) {
    if (state.nodes[id].snapshot != state.snapshot) RemoveNode(books_, id);
  }
  for (const BudgetId id : state.budgets) {
    if (state.budgets[id].snapshot != state.snapshot) RemoveBudget(state, id);
  }
  for (const auto& [name, scope] : std::map(state.census.scopes)) {
    if (scope.snapshot != state.snapshot) RemoveScope(books_, name);
  }
  ReleaseNewestShapes(state);
}

bool Partition::CouldPlace() const {
  return books_.dispatcher.HasWork() || books_.all_reservations_doubted || !books_.doubted_reservations.empty();
}

bool Partition::IsSettled() const { return !CouldPlace() && !books_.agenda.First(); }

void Partition::Work(Nanos now, int64_t slice_effort) {
  books_.now = now;
  if (!books_.in_snapshot) AgeApplications(books_);
  if (!deciding_) return;
  RetryRefusedApplications(books_);
  ResumeDueAsks(books_);
  AgeDisruptions(books_);
  AgeSlots(books_);
  // Each part has effort of its own, so that none can starve the next.
  Effort placing(slice_effort);
  Place(placing);
  Effort preempting(slice_effort);
  if (SetPreemptionFloor(preempting)) Preempt(books_, preempting);
  Effort moving(slice_effort);
  mover_.Search(books_, IsSettled() && !books_.gangs.HasChanges(), moving);
  Effort reporting(slice_effort);
  Report(reporting);
}

void Partition::Place(Effort& effort) {
  const State& state = books_.state;
  const auto settle_gangs = [&] {
    while (books_.gangs.HasChanges()) SettleGangs(books_, effort);
  };
  settle_gangs();
  mover_.Settle(books_, effort);
  settle_gangs();
  ReviewReservations(books_, effort);
  for (;;) {
    settle_gangs();
    WakeDueGangs(books_);
    if (!books_.MayPlace()) return;
    const std::optional<Dispatcher::Choice> choice = books_.dispatcher.Next(state, effort);
    if (!choice) return;
    const Task& ask = state.tasks[choice->ask];
    if (ask.role == Role::kEnvoy) {
      TakeTurn(books_, GangOf(state, choice->ask), effort);
      continue;
    }
    const bool is_packed = ask.group && state.gangs[GangOf(state, choice->ask)].spec.packing != Packing::kNodeOrder;
    PlaceAsk(books_, choice->ask,
             is_packed ? ChooseNode(books_.SceneFor(effort), ask.group, ask.variant, nullptr) : choice->node);
    effort.Spend(kEffortPerPlacement);
  }
}

bool Partition::SetPreemptionFloor(Effort& effort) {
  books_.agenda.SetFloor(std::nullopt);
  if (books_.gangs.HasChanges()) return false;
  if (books_.MayPlace()) return !CouldPlace();
  // An urgent ask need not wait for a backlog to drain, but none may reserve the room of an ask that goes before it.
  const std::optional<Dispatcher::Choice> next = books_.dispatcher.Next(books_.state, effort);
  next_in_line_ = next ? next->ask : TaskId{};
  if (next) books_.agenda.SetFloor(books_.state.tasks[next->ask].priority);
  return next || !books_.dispatcher.HasWork();
}

void Partition::NoteNewCause(const Waiting& waiting) {
  State& state = books_.state;
  std::set<Rule> rules;
  for (const Refusal& refusal : waiting.refusals) rules.insert(refusal.rule);
  for (const Rule rule : rules) state.counters.refusals[rule] += waiting.asks.size();
  if (!rules.contains(Rule::kApplicationLimit)) return;
  const Refusal& limit = waiting.refusals.front();
  const Quota::Kind kind = limit.user.empty() && limit.group.empty() ? Quota::Kind::kQueue : Quota::Kind::kUser;
  for (const std::string& ask : waiting.asks) RecordBlock(state, state.tasks[state.tasks.Find(ask)].application, kind);
}

void Partition::Report(Effort& effort) {
  const size_t said_before = books_.said.waiting.size();
  while (!books_.untold_held.empty() && !effort.Exhausted()) {
    const TaskId id = books_.untold_held.Pop();
    books_.said.waiting.push_back({{books_.state.tasks[id].name}, Explain(id)});
    effort.Spend(kEffortPerHeldAsk);
  }
  ReportGangs(books_, effort);
  books_.reporter.Report(books_.state, books_.dispatcher, IsSettled(), books_.now, effort, books_.said.waiting);
  for (const Waiting& waiting : absl::MakeSpan(books_.said.waiting).subspan(said_before)) {
    if (waiting.repeats == 0) NoteNewCause(waiting);
  }
}

bool Partition::HasWork(Nanos now) const {
  if (NextDeadline() <= now) return true;
  return deciding_ && ((CouldPlace() && books_.MayPlace()) || books_.gangs.HasChanges() ||
                       !books_.gangs.untold_groups.empty() || mover_.HasWork(books_) || books_.agenda.First() ||
                       !books_.untold_held.empty() || books_.reporter.HasWork(IsSettled(), now));
}

Nanos Partition::NextDeadline() const {
  const Nanos aging = books_.in_snapshot ? kNever : NextAging(books_);
  if (!deciding_) return aging;
  return std::min({aging, NextRetryOfRefused(books_), books_.retries.Next(), books_.leaving.Next(),
                   books_.refused_victims.Next(), books_.agenda.NextRound(), books_.reporter.NextDeadline(),
                   books_.gangs.NextDeadline(), mover_.NextDeadline()});
}

Refusals Partition::Explain(TaskId ask) const {
  if (std::optional<Refusal> hold = books_.HoldOn(ask)) return {*std::move(hold)};
  if (const Task& task = books_.state.tasks[ask]; task.role == Role::kHeld)
    return ExplainHeldMember(books_.state, task.group);
  Effort effort(kSliceEffort);
  return books_.dispatcher.Explain(books_.state, books_.dispatcher.backlog().CohortOf(ask), effort);
}

Partition::Explanation Partition::ExplainInFull(TaskId ask) const {
  const Backlog& backlog = books_.dispatcher.backlog();
  Explanation explanation{Explain(ask), books_.reporter.SeriesOf(books_.dispatcher, ask)};
  Refusals& refusals = explanation.refusals;
  const CohortId cohort = backlog.CohortOf(ask);
  if (!cohort || std::ranges::count(refusals, Rule::kAskAhead, &Refusal::rule) > 0) return explanation;
  const TaskId first =
      refusals.empty() && next_in_line_ ? next_in_line_ : backlog.cohorts()[cohort].asks.begin()->second;
  if (first != ask) refusals.push_back({Rule::kAskAhead, DisplayName(books_.state, first)});
  return explanation;
}

Decisions Partition::TakeDecisions() {
  books_.said.events = std::exchange(books_.state.events, {});
  return std::exchange(books_.said, {});
}

}  // namespace berth
