// The changes that alter which tasks a rule is about, or where they count.
#pragma once

#include <string>

#include "core/engine/books.h"

namespace berth {

void UpsertScope(Books& books, ScopeSpec spec);
void RemoveScope(Books& books, const std::string& name);

// Counts a node that has just been declared, and its tasks, and the reverse before it is edited.
void AddToCensus(Books& books, NodeId node);
void RemoveFromCensus(Books& books, NodeId node);

// Tells the waiting asks of the anti-affinity that has come to be aimed at them. Call before anything is decided.
void RefreshGuardedAsks(Books& books);

}  // namespace berth
