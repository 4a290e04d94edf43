#pragma once

#include "core/engine/books.h"

namespace berth {

inline constexpr size_t kMaxOfferedResources = 1024;

void UpsertNode(Books& books, NodeSpec spec);
// Its allocations stay.
void RemoveNode(Books& books, NodeId id);
// Frees the row of a node that is not declared and that no task names any more.
void DropNodeIfUnused(State& state, NodeId id);

}  // namespace berth
