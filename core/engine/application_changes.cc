#include "core/engine/application_changes.h"

#include "absl/strings/str_cat.h"
#include "core/engine/admission.h"
#include "core/engine/application_life.h"
#include "core/queues/placement_rules.h"

namespace berth {
namespace {

void Declare(Books& books, ApplicationId id, ApplicationSpec spec) {
  Application& application = books.state.applications[id];
  if (spec.create_time == 0) spec.create_time = books.now;
  application.spec = std::move(spec);
  application.declared = true;
  BeginLife(books, id);
}

void Redeclare(Books& books, ApplicationId id, ApplicationSpec spec) {
  Application& application = books.state.applications[id];
  ApplicationSpec& old = application.spec;
  if (spec.create_time == 0) spec.create_time = old.create_time;
  old.queue_quota = spec.queue_quota;
  const bool stays = !application.refusal && application.allocations + application.reservations > 0;
  if (stays) {
    spec.user = old.user;
    spec.groups = old.groups;
    old.recorded_queue = spec.recorded_queue;
  }
  if (application.life.stage == Stage::kCompleted) {
    old = std::move(spec);
  } else if (spec != old) {
    Suspend(books, id);
    old = std::move(spec);
    if (!stays) Admit(books.state, id);
    Resume(books, id);
  }
  ApplyQueueQuota(books, id);
}

}  // namespace

void UpsertApplication(Books& books, ApplicationSpec spec) {
  const ApplicationId id = books.state.applications.FindOrAdd(spec.id).first;
  Application& application = books.state.applications[id];
  application.snapshot = books.state.snapshot;
  application.implicit = false;
  (application.declared ? Redeclare : Declare)(books, id, std::move(spec));
  SettleApplication(books, id);
}

void UndeclareApplication(Books& books, ApplicationId id) {
  Application& application = books.state.applications[id];
  if (application.declared) EndLife(books, id);
  application.declared = application.implicit = false;
  SettleApplication(books, id);
}

void RetryRefusedApplications(Books& books) {
  State& state = books.state;
  if (NextRetryOfRefused(books) > books.now) return;
  books.refused_tried_at = books.now;
  state.queues_came_or_went = false;
  for (const ApplicationId id : std::vector(state.refused.ids())) {
    const Application& application = state.applications[id];
    const std::variant<std::string, Refusal> choice = ChooseQueue(state, application.spec);
    const Refusal* refusal = std::get_if<Refusal>(&choice);
    if (refusal != nullptr && *refusal == *application.refusal) continue;
    AdmitAnew(books, id);
    SettleApplication(books, id);
    books.NoteChange();
  }
}

Nanos NextRetryOfRefused(const Books& books) {
  return books.state.queues_came_or_went && !books.state.refused.empty() ? books.refused_tried_at + kSecond : kNever;
}

std::string ImplicitApplication(const std::string& scope) { return absl::StrCat(scope, "/default"); }

ApplicationId ApplicationFor(Books& books, const std::string& name, const std::string& scope) {
  const bool implicit = name.empty();
  auto& applications = books.state.applications;
  const ApplicationId id =
      (implicit ? applications.FindOrAdd(ImplicitApplication(scope)) : applications.FindOrAdd(name)).first;
  Application& application = applications[id];
  if (implicit && !application.declared) {
    application.implicit = true;
    Declare(books, id, {.id = application.name, .scope = scope});
  } else if (application.declared && application.life.stage == Stage::kCompleted) {
    BeginLife(books, id);
  }
  if (application.implicit) application.snapshot = books.state.snapshot;
  return id;
}

}  // namespace berth
