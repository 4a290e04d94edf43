// Finds the room that a started gang is owed, ahead of all new work.
#pragma once

#include "core/engine/books.h"

namespace berth {

// Seats each lost slot on the node that it came from, if that still has the room.
void ReturnSlotsHome(Books& books, GangId id, Effort& effort);

// Finds room anywhere for its lost slots.
void ReseatSlots(Books& books, GangId id, Effort& effort);

// Places waiting members in the room of slots, finds room for lost slots, and lets the other members loose as far as
// their maximum allows. Returns whether some slot or member is left that freed room could help.
bool ServeMembers(Books& books, GangId id, Effort& effort);

}  // namespace berth
