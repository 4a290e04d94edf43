#include "core/moves/bookings.h"

#include "absl/strings/str_cat.h"
#include "core/engine/task_changes.h"
#include "core/moves/forms.h"
#include "core/queues/limits.h"

namespace berth {

Booking Book(Books& books, const std::string& node, ShapeId shape, IdentityId identity,
             const std::string& application) {
  const Identity& row = books.state.identities[identity];
  return Book(books, {"", node, books.state.shapes[shape].spec, row.scope, row.labels}, application);
}

Booking Book(Books& books, Booking booking, const std::string& application) {
  State& state = books.state;
  while (booking.id.empty() || state.tasks.Find(booking.id))
    booking.id = absl::StrCat("berth.dev/reserved-", ++state.last_sequence);
  Rebook(books, booking, application);
  return booking;
}

void Rebook(Books& books, const Booking& booking, const std::string& application) {
  const State& state = books.state;
  ApplicationId payer = state.applications.Find(application);
  if (payer && !state.applications[payer].declared) payer = {};
  if (const TaskId task = TaskOf(state, booking); task && state.tasks[task].application == payer) return;
  UpsertTask(books, {.id = booking.id,
                     .application = payer ? application : "",
                     .shape = booking.shape,
                     .node = booking.node,
                     .scope = booking.scope,
                     .labels = booking.labels,
                     .placeholder = true,
                     .is_booking = true});
  books.NoteChange();
}

void Unbook(Books& books, Booking& booking) {
  if (const TaskId task = TaskOf(books.state, booking)) {
    ReleaseTask(books, task);
    books.NoteChange();
  }
  booking = {};
}

std::string FindLoss(const State& state, const Booking& booking) {
  const NodeId id = FindDeclared(state, booking.node);
  if (!id) return absl::StrCat("Node ", booking.node, " is gone.");
  const Node& node = state.nodes[id];
  if (CheckFixedRules(booking.shape->constraints, node.spec))
    return absl::StrCat("Node ", booking.node, " no longer meets its rules.");
  for (const auto& [name, needed] : booking.shape->request) {
    const ResourceId resource = state.resources.Find(name);
    const Amount* capacity = FindAmount(node.capacity, resource);
    Sum excess = node.load.used[resource] - (capacity == nullptr ? 0 : capacity->value);
    for (const TaskId other : state.node_tasks.Of(id)) {
      if (excess <= 0) break;
      const Amount* held = FindAmount(RequestOf(state, other), resource);
      if (held != nullptr && (state.tasks[other].leaving || state.tasks[other].moving)) excess -= held->value;
    }
    if (excess > 0) return absl::StrCat("The ", name, " that was reserved on ", booking.node, " is no longer free.");
  }
  return "";
}

void LiftClaimsOnFreedRoom(const MoveContext& context, Lift& lift) {
  lift.AddHoldOf(context.books.gangs.starving);
  if (!context.moves.clearing) return;
  for (const Booking& booking : context.moves.clearing->bookings) lift.Add(TaskOf(context.books.state, booking));
}

void HandOver(Books& books, Booking& booking, TaskId ask) {
  PlaceAsk(books, ask, books.state.nodes.Find(booking.node));
  Unbook(books, booking);
}

bool QuotasAllow(const Scene& scene, TaskId ask, TaskId booking, TaskId source) {
  const State& state = scene.state;
  const Application& application = state.applications[state.tasks[ask].application];
  for (const TaskId replaced : {booking, source}) {
    const ApplicationId payer = replaced ? state.tasks[replaced].application : ApplicationId{};
    if (payer && state.applications[payer].account == application.account &&
        Covers(RequestOf(state, replaced), RequestOf(state, ask)))
      return true;
  }
  Lift lift(scene);
  lift.Add(booking);
  lift.Add(source);
  return !CheckAccount(state, application.account, {RequestOf(state, ask), !application.started}, When::kNow);
}

}  // namespace berth
