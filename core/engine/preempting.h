#pragma once

#include "core/engine/books.h"

namespace berth {

// Works through the agenda: for each cohort that is refused, reserves room for its asks and stops the victims that
// they need, for as long as plans are found. Each round also sheds what queues hold over their maximum.
void Preempt(Books& books, Effort& effort);

}  // namespace berth
