#pragma once

#include "core/engine/books.h"

namespace berth {

void UpsertTask(Books& books, TaskSpec spec);
void ReleaseTask(Books& books, TaskId id);

// Gives a waiting ask its node, in place of any reservation. A member of a gang is surplus, unless `role` says
// otherwise.
void PlaceAsk(Books& books, TaskId id, NodeId node, Role role = Role::kPlain);
void ConfirmPlacement(Books& books, const Confirmation& confirmation);
void FailPlacement(Books& books, Failure failure);

// Returns the asks whose pause after a failure is over to the backlog.
void ResumeDueAsks(Books& books);

}  // namespace berth
