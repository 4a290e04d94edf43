#pragma once

#include "core/engine/books.h"

namespace berth {

// Brings each gang that has changed into agreement with its members, and gives started gangs the room that they are
// owed. Call before anything else is placed.
void SettleGangs(Books& books, Effort& effort);

}  // namespace berth
