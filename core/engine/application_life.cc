#include "core/engine/application_life.h"

#include <algorithm>

#include "core/engine/admission.h"
#include "core/history/records.h"
#include "core/queues/accounts.h"
#include "core/queues/queue_tree.h"

namespace berth {
namespace {

// A job whose next pod comes within this time is still the same job.
constexpr Nanos kCompletingTime = 30 * kSecond;

bool IsEnding(Stage stage) { return stage == Stage::kCompleting || stage == Stage::kFailed; }

void Announce(Books& books, const ApplicationSpec& application, absl::string_view queue, Stage stage) {
  RecordStage(books.state, application, queue, stage);
  if (books.session.wants_application_updates)
    books.said.application_updates.push_back({application.id, stage, books.now});
}

void CountStage(State& state, QueueId queue, Stage stage) {
  if (stage == Stage::kAccepted) ++state.counters.accepted_applications;
  if (stage == Stage::kRejected) ++state.counters.rejected_applications;
  if (stage == Stage::kCompleted && queue) ++state.queues[queue].counters.completed_applications;
}

void MoveTo(Books& books, ApplicationId id, Stage stage) {
  Life& life = books.state.applications[id].life;
  if (IsEnding(life.stage)) books.completing.Cancel(id);
  if (IsEnding(stage)) books.completing.Set(id, books.now + kCompletingTime);
  if (stage == Stage::kRunning && life.start_time == 0) life.start_time = books.now;
  life.stage = stage;
  if (life.changes.size() == Life::kMaxChanges) life.changes.erase(life.changes.begin());
  life.changes.push_back({books.now, stage});
  const Application& application = books.state.applications[id];
  CountStage(books.state, application.queue, stage);
  Announce(books, application.spec,
           application.queue ? books.state.queues[application.queue].name : absl::string_view(), stage);
}

// The stage itself if there is no reason to move.
Stage NextStage(const Application& application, bool has_tasks) {
  if (!application.queue) return Stage::kRejected;
  switch (application.life.stage) {
    case Stage::kRejected:
      return Stage::kNew;
    case Stage::kNew:
      return has_tasks ? Stage::kAccepted : Stage::kNew;
    case Stage::kResuming:
      return Stage::kAccepted;
    case Stage::kFailing:
      if (!has_tasks) return Stage::kFailed;
      return application.allocations > 0 ? Stage::kRunning : Stage::kFailing;
    case Stage::kFailed:
      return has_tasks ? Stage::kAccepted : Stage::kFailed;
    case Stage::kAccepted:
      if (has_tasks && application.allocations == 0) return Stage::kAccepted;
      [[fallthrough]];
    default:
      return has_tasks ? Stage::kRunning : Stage::kCompleting;
  }
}

void UpdateStarted(Books& books, ApplicationId id, bool has_tasks) {
  State& state = books.state;
  Application& application = state.applications[id];
  application.ran = has_tasks && (application.ran || application.allocations > 0);
  const bool started = application.ran || application.reservations > 0;
  if (started == application.started) return;
  if (!application.account || !LimitsApplications(state, application.account)) return SetStarted(state, id, started);
  // Its asks change cohorts.
  Suspend(books, id);
  SetStarted(state, id, started);
  Resume(books, id);
}

Nanos ExpiryOf(const Books& books, const FinishedApplication& finished) {
  return Clamp(Sum{finished.finish_time} + books.options.finished_age);
}

void DropOldFinished(Books& books) {
  auto& finished = books.state.finished;
  while (!finished.empty() &&
         (finished.size() > books.options.finished_count || ExpiryOf(books, finished.front()) <= books.now)) {
    Announce(books, finished.front().spec, finished.front().queue, Stage::kExpired);
    finished.pop_front();
    ++books.state.finished_dropped;
  }
}

}  // namespace

void BeginLife(Books& books, ApplicationId id) {
  Suspend(books, id);
  Application& application = books.state.applications[id];
  application.life = {.changes = {{books.now, Stage::kNew}}};
  application.sequence = ++books.state.last_sequence;
  ++books.state.counters.submitted_applications;
  RecordStage(books.state, application.spec, "", Stage::kNew);
  Admit(books.state, id);
  Resume(books, id);
  ApplyQueueQuota(books, id);
}

void SettleApplication(Books& books, ApplicationId id) {
  State& state = books.state;
  if (!state.applications.Contains(id)) return;
  Application& application = state.applications[id];
  const bool has_tasks = !state.application_tasks.Of(id).empty();
  if (application.implicit && !has_tasks && !application.queue) {
    EndLife(books, id);
    application.declared = false;
  }
  if (application.refusal && (application.allocations > 0) != static_cast<bool>(application.queue) && has_tasks) {
    // Into the recovery queue, or out of it.
    AdmitAnew(books, id);
  }
  UpdateStarted(books, id, has_tasks);
  if (!application.declared) {
    if (!has_tasks) state.applications.Remove(id);
    return;
  }
  if (application.life.stage == Stage::kCompleted) return;
  for (Stage next; (next = NextStage(application, has_tasks)) != application.life.stage;) MoveTo(books, id, next);
}

void NoteGangTimeout(Books& books, ApplicationId id, bool failed) {
  if (books.state.applications[id].life.stage == Stage::kAccepted)
    MoveTo(books, id, failed ? Stage::kFailing : Stage::kResuming);
}

void EndLife(Books& books, ApplicationId id) {
  State& state = books.state;
  Application& application = state.applications[id];
  const Stage stage = application.life.stage;
  if (stage == Stage::kCompleted) return;
  if (stage == Stage::kAccepted || stage == Stage::kRunning) MoveTo(books, id, Stage::kCompleting);
  if (application.life.stage == Stage::kCompleting) MoveTo(books, id, Stage::kCompleted);
  if (stage == Stage::kFailing) MoveTo(books, id, Stage::kFailed);
  books.completing.Cancel(id);
  if (stage != Stage::kNew) {
    state.finished.push_back({application.spec, application.life,
                              application.queue ? state.queues[application.queue].name : "", application.refusal,
                              books.now});
    DropOldFinished(books);
  }
  Suspend(books, id);
  application.blocked_by.reset();
  RecordApplication(state, id, {{events::Type::kApplication, events::Change::kRemove}});
  LeaveQueue(state, id);
  application.life = {.stage = Stage::kCompleted};
  application.refusal = nullptr;
  state.refused.Erase(id);
  application.declared &= state.application_tasks.Of(id).empty();
  Resume(books, id);
}

void AgeApplications(Books& books) {
  while (const ApplicationId id = books.completing.PopDue(books.now)) {
    EndLife(books, id);
    if (books.state.applications[id].implicit) books.state.applications.Remove(id);
  }
  DropOldFinished(books);
}

Nanos NextAging(const Books& books) {
  const auto& finished = books.state.finished;
  return std::min(books.completing.Next(), finished.empty() ? kNever : ExpiryOf(books, finished.front()));
}

}  // namespace berth
