#pragma once

#include "core/engine/books.h"

namespace berth {

// Gives a waiting ask first claim on the node, and tells the shim.
void Reserve(Books& books, TaskId ask, NodeId node);
void CancelReservation(Books& books, TaskId ask);

// At the end of a snapshot: gives back the reservations that the shim has stored, where they still hold.
void RestoreReservations(Books& books);

// Looks at the reservations in doubt, most important first: places the asks whose room is free, for as long as
// the shim's window allows, and ends the reservations whose room is no longer to be expected.
void ReviewReservations(Books& books, Effort& effort);

}  // namespace berth
