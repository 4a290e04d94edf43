#include "core/engine/partition.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/engine/application_changes.h"
#include "core/engine/node_changes.h"
#include "core/engine/task_changes.h"

namespace berth {
namespace {

constexpr uint64_t kEffortPerPlacement = 100;

}  // namespace

absl::Status Partition::Open(const Session& session) {
  if (session.epoch < session_.epoch) {
    return absl::FailedPreconditionError(
        absl::StrCat("a shim with epoch ", session_.epoch, " owns it, and this stream has ",
                     session.epoch == 0 ? "no epoch" : absl::StrCat("the older epoch ", session.epoch)));
  }
  session_ = session;
  in_snapshot_ = session.epoch != 0;
  deciding_ = !in_snapshot_;
  if (in_snapshot_) ++books_.state.snapshot;
  return absl::OkStatus();
}

void Partition::Apply(Batch batch, Nanos now, Decisions& out) {
  const State& state = books_.state;
  for (NodeSpec& node : batch.nodes) UpsertNode(books_, std::move(node), out.rejections);
  for (ApplicationSpec& application : batch.applications) UpsertApplication(books_, std::move(application), now);
  for (TaskSpec& task : batch.tasks) UpsertTask(books_, std::move(task), now, out.rejections);
  for (const Confirmation& confirmation : batch.confirmations) ConfirmPlacement(books_, confirmation);
  for (Failure& failure : batch.failures) FailPlacement(books_, std::move(failure), now);
  for (const std::string& name : batch.releases) {
    if (const TaskId id = state.tasks.Find(name)) ReleaseTask(books_, id);
  }
  for (const std::string& name : batch.removed_applications) RemoveApplication(name);
  for (const std::string& name : batch.removed_nodes) {
    if (const NodeId id = state.nodes.Find(name)) RemoveNode(books_, id);
  }
  if (batch.snapshot_complete && std::exchange(in_snapshot_, false)) {
    ForgetWhatSnapshotOmitted();
    deciding_ = true;
  }
  books_.reporter.NoteChange(now);
}

void Partition::RemoveApplication(const std::string& name) {
  const State& state = books_.state;
  const ApplicationId id = state.applications.Find(name);
  if (!id) return;
  while (!state.application_tasks.Of(id).empty()) ReleaseTask(books_, state.application_tasks.Of(id).back());
  if (state.applications.Contains(id)) UndeclareApplication(books_, id);
}

void Partition::ForgetWhatSnapshotOmitted() {
  const State& state = books_.state;
  for (const TaskId id : state.tasks) {
    if (state.tasks[id].snapshot != state.snapshot) ReleaseTask(books_, id);
  }
  for (const ApplicationId id : state.applications) {
    const Application& application = state.applications[id];
    if (application.queue && application.snapshot != state.snapshot) UndeclareApplication(books_, id);
  }
  for (const NodeId id : state.nodes) {
    if (state.nodes[id].snapshot != state.snapshot) RemoveNode(books_, id);
  }
}

bool Partition::MayPlace() const {
  return session_.max_unconfirmed == 0 || books_.state.unconfirmed < session_.max_unconfirmed;
}

void Partition::Work(Nanos now, Decisions& out, int64_t slice_effort) {
  if (!deciding_) return;
  ResumeDueAsks(books_, now);
  Effort placing(slice_effort);
  while (MayPlace()) {
    const std::optional<Dispatcher::Choice> choice = books_.dispatcher.Next(books_.state, placing);
    if (!choice) break;
    out.placements.push_back(
        PlaceAsk(books_, choice->ask, choice->node, session_.epoch == 0 ? Phase::kAllocated : Phase::kPlaced));
    books_.reporter.NoteChange(now);
    placing.Spend(kEffortPerPlacement);
  }
  // Reports have effort of their own, so that endless placing cannot starve them.
  Effort reporting(slice_effort);
  books_.ReportHeld(reporting, out.waiting);
  books_.reporter.Report(books_.state, books_.dispatcher, !books_.dispatcher.HasWork(), now, reporting, out.waiting);
}

bool Partition::HasWork(Nanos now) const {
  const bool settled = !books_.dispatcher.HasWork();
  return deciding_ && ((!settled && MayPlace()) || books_.retries.FirstDue(now) || books_.HasHeldToReport() ||
                       books_.reporter.HasWork(settled, now));
}

Nanos Partition::NextDeadline() const {
  return deciding_ ? std::min(books_.retries.NextDeadline(), books_.reporter.NextDeadline()) : kNever;
}

Refusals Partition::Explain(TaskId ask) const {
  if (std::optional<Refusal> hold = books_.HoldOn(ask)) return {*std::move(hold)};
  Effort effort(kSliceEffort);
  return books_.dispatcher.Explain(books_.state, books_.dispatcher.backlog().CohortOf(ask), effort);
}

}  // namespace berth
