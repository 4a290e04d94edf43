// What the shim and the history hear of gangs.
#pragma once

#include "core/engine/books.h"

namespace berth {

// Why a gang waits from now on. Its members are told if the cause is news.
void SetRefusals(Books& books, GangId id, Refusals refusals, bool needs_nodes);

// Has its status sent, if that then differs from the last one.
void NoteStatusChange(Books& books, GangId id);

// Why a member that is held waits. Empty if its gang only awaits its turn.
[[nodiscard]] Refusals ExplainHeldMember(const State& state, GroupId id);

// Sends the statuses that are due, and tells held members why they wait.
void ReportGangs(Books& books, Effort& effort);

}  // namespace berth
