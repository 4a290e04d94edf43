#pragma once

#include <vector>

#include "core/engine/books.h"
#include "core/model/decisions.h"

namespace berth {

void UpsertTask(Books& books, TaskSpec spec, Nanos now, std::vector<Rejection>& rejections);
void ReleaseTask(Books& books, TaskId id);

// Gives a waiting ask its node. `phase` says whether the shim has yet to confirm it.
Placement PlaceAsk(Books& books, TaskId id, NodeId node, Phase phase);
void ConfirmPlacement(Books& books, const Confirmation& confirmation);
void FailPlacement(Books& books, Failure failure, Nanos now);

// Returns the asks whose pause after a failure is over to the backlog.
void ResumeDueAsks(Books& books, Nanos now);

}  // namespace berth
