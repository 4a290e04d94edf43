#include "core/moves/workload_claims.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/moves/bookings.h"
#include "core/moves/ensemble_changes.h"
#include "core/moves/migrations.h"
#include "core/text/refusal_text.h"

namespace berth {
namespace {

bool IsReadyToClaim(const Books& books, const Workload& workload, const Copies& copies) {
  if (!copies.ask || !workload.booking) return false;
  const std::optional<Refusal> hold = books.HoldOn(copies.ask);
  if (!hold || hold->rule != Rule::kAwaitsPlan) return false;
  // Never two at once.
  return workload.spec.moving == Moving::kOverlapping || (!copies.source && copies.ending.empty());
}

// Empty if nothing does.
std::string FindObstacle(const MoveContext& context, const Ensemble& ensemble, const Workload& workload,
                         const Copies& copies) {
  const State& state = context.books.state;
  const Scene scene = context.scene();
  const TaskId booking = TaskOf(state, workload.booking);
  const TaskId replaced = copies.source || copies.ending.empty() ? copies.source : copies.ending.front();
  if (!QuotasAllow(scene, copies.ask, booking, replaced)) return "Its quota does not allow it.";
  Forms forms(scene);
  const ShapeId variant = forms.AddLike(copies.ask).variant;
  const NodeId node = FindDeclared(state, workload.booking.node);
  Lift lift(scene);
  lift.Add(booking);
  LiftClaimsOnFreedRoom(context, lift);
  std::optional<Refusal> refusal = CheckStep(context, ensemble, variant, node, replaced, true);
  if (refusal && refusal->rule != Rule::kNodeResource && NeedsCompany(state.shapes[variant])) {
    // The others were checked together with it, and are asked again when their turn comes.
    for (const Workload& other : ensemble.workloads) {
      if (&other != &workload) lift.Add(TaskOf(state, other.booking));
    }
    refusal = CheckStep(context, ensemble, variant, node, replaced, true);
  }
  return refusal ? DescribeNodeRefusal(workload.booking.node, *refusal) : "";
}

}  // namespace

void ClaimBookings(const MoveContext& context, Ensemble& ensemble) {
  Books& books = context.books;
  const std::vector<Copies> copies = FindCopies(context, ensemble);
  std::map<size_t, std::string> obstacles;
  for (bool any = true; std::exchange(any, false);) {
    obstacles.clear();
    for (size_t i = 0; i < copies.size(); ++i) {
      Workload& workload = ensemble.workloads[i];
      if (!IsReadyToClaim(books, workload, copies[i])) continue;
      if (std::string why = FindObstacle(context, ensemble, workload, copies[i]); !why.empty()) {
        obstacles[i] = std::move(why);
        continue;
      }
      HandOver(books, workload.booking, copies[i].ask);
      any = true;
    }
  }
  // Others that come or go may yet satisfy a rule, or free the room.
  const auto booked = std::ranges::count_if(ensemble.workloads, [](const Workload& it) { return !!it.booking; });
  const bool others_come = booked > std::ssize(obstacles);
  for (auto& [i, why] : obstacles) {
    Workload& workload = ensemble.workloads[i];
    const bool is_outdated = books.state.tasks[copies[i].ask].mobility->revision != workload.spec.revision;
    if (is_outdated) why += " Its ask is of an older revision, and must be replaced.";
    if (is_outdated || others_come || HasDepartures(books, ensemble, copies[i].source)) {
      ensemble.waits_for = absl::StrCat("Workload ", workload.spec.name, " waits to start. ", why);
    } else {
      GiveUpRoom(context, ensemble, workload, std::move(why));
      workload.book_from = books.now + kSecond;
    }
  }
}

void GiveUpRoom(const MoveContext& context, Ensemble& ensemble, Workload& workload, std::string why) {
  Unbook(context.books, workload.booking);
  if (!workload.move.empty()) CancelMove(context.books, context.moves.moves.at(workload.move), std::move(why));
  SolveSoon(context.moves, ensemble, true);
}

}  // namespace berth
