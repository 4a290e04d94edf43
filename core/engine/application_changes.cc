#include "core/engine/application_changes.h"

#include "absl/strings/str_cat.h"
#include "core/queues/queue_tree.h"

namespace berth {
namespace {

// Runs `change` while none of the application's tasks is counted anywhere.
template <typename Change>
void Recount(Books& books, ApplicationId id, Change change) {
  for (const TaskId task : books.state.application_tasks.Of(id)) books.Withdraw(task);
  if (books.state.applications[id].queue) LeaveQueue(books.state, id);
  change();
  for (const TaskId task : books.state.application_tasks.Of(id)) books.Enter(task);
}

}  // namespace

void UpsertApplication(Books& books, ApplicationSpec spec, Nanos now) {
  State& state = books.state;
  const ApplicationId id = state.applications.FindOrAdd(spec.id).first;
  Application& application = state.applications[id];
  if (!application.queue) application.sequence = ++state.last_sequence;
  if (spec.create_time == 0) spec.create_time = application.queue ? application.create_time : now;
  application.snapshot = state.snapshot;
  application.implicit = false;
  application.user = std::move(spec.user);
  if (application.queue && application.scope == spec.scope && application.create_time == spec.create_time) return;
  Recount(books, id, [&] {
    application.scope = std::move(spec.scope);
    application.create_time = spec.create_time;
    JoinQueue(state, id);
  });
}

void UndeclareApplication(Books& books, ApplicationId id) {
  Recount(books, id, [&] { books.state.applications[id].implicit = false; });
  DropApplicationIfUnused(books.state, id);
}

ApplicationId ApplicationFor(Books& books, const TaskSpec& task, Nanos now) {
  auto& applications = books.state.applications;
  if (!task.application.empty()) return applications.FindOrAdd(task.application).first;
  if (!task.node.empty()) return {};
  const ApplicationId id = applications.FindOrAdd(absl::StrCat(task.scope, "/default")).first;
  if (!applications[id].queue) {
    UpsertApplication(books, {.id = applications[id].name, .scope = task.scope}, now);
    applications[id].implicit = true;
  }
  if (applications[id].implicit) applications[id].snapshot = books.state.snapshot;
  return id;
}

void DropApplicationIfUnused(State& state, ApplicationId id) {
  if (!id || !state.application_tasks.Of(id).empty()) return;
  if (state.applications[id].implicit) LeaveQueue(state, id);
  if (!state.applications[id].queue) state.applications.Remove(id);
}

}  // namespace berth
