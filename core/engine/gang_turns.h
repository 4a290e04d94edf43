#pragma once

#include "core/engine/books.h"

namespace berth {

// For a gang whose envoy is next in fair order: starts it if all of it fits. Otherwise it preempts, holds room or times
// out, as may be due, and is parked with its refusals.
void TakeTurn(Books& books, GangId id, Effort& effort);

// Puts parked gangs on offer again, if a round or their alarm is due.
void WakeDueGangs(Books& books);

}  // namespace berth
