// The steps between the states of a gang. None of these settles its application.
#pragma once

#include "core/engine/books.h"

namespace berth {

// Puts a waiting gang into the backlog and its line, unless it is there, and has it tried.
void Enqueue(Books& books, GangId id);
// Takes it out of both, and ends its hold and its refusals.
void Dequeue(Books& books, GangId id);

// Keeps a gang that is in the backlog from its turn until the next round or alarm, and the reverse.
void Park(Books& books, GangId id, Nanos alarm);
void Wake(Books& books, GangId id);

// Leaves it with no proxy, no domain, and members that are held or surplus.
void MakeWaiting(Books& books, GangId id, absl::string_view why);

// For a waiting gang: it dissolves or fails.
void TimeOut(Books& books, GangId id);

// Between held, loose, required and surplus, as far as the member's node allows.
void SetRole(Books& books, TaskId member, Role role);
void SetRoles(Books& books, GroupId group, Role from, Role to);

}  // namespace berth
