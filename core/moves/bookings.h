#pragma once

#include <string>

#include "core/gang/rehearsal.h"
#include "core/moves/move_state.h"

namespace berth {

// Takes the room without asking any rule, so it may overfill a node from which something is about to go. The
// application pays for it, unless that is empty or not declared.
[[nodiscard]] Booking Book(Books& books, const std::string& node, ShapeId shape, IdentityId identity,
                           const std::string& application);
[[nodiscard]] Booking Book(Books& books, Booking booking, const std::string& application);
// Changes who pays. Also puts it back into the books, if it went with an application.
void Rebook(Books& books, const Booking& booking, const std::string& application);
// Ignores none.
void Unbook(Books& books, Booking& booking);

// None if it is not in the books.
[[nodiscard]] inline TaskId TaskOf(const State& state, const Booking& booking) {
  return booking ? state.tasks.Find(booking.id) : TaskId{};
}

// Why its room is neither free nor about to be, or its node no longer suits. Empty if all is well.
[[nodiscard]] std::string FindLoss(const State& state, const Booking& booking);

// Those who wait for room to free do not stand in the way of a booking that has it.
void LiftClaimsOnFreedRoom(const MoveContext& context, Lift& lift);

// Places the ask in the booked room, and ends the booking.
void HandOver(Books& books, Booking& booking, TaskId ask);

// Whether the ask's quotas allow it in place of these tasks, which may be none. They do if one of them is as large and
// in the same quotas, since then nothing grows.
[[nodiscard]] bool QuotasAllow(const Scene& scene, TaskId ask, TaskId booking, TaskId source);

}  // namespace berth
