// The steps in the life of a migration, whatever it moves.
#pragma once

#include <string>
#include <vector>

#include "core/moves/move_state.h"

namespace berth {

// Why one more migration, or `count` more, may not begin now. Empty if they may.
[[nodiscard]] std::string CheckConcurrency(const MoveContext& context, size_t count = 1);
// Names the budget that keeps these allocations from being stopped together. Empty if none does.
[[nodiscard]] std::string CheckBudgetsFor(State& state, const std::vector<TaskId>& sources);

// Marks the source, and spends its budget unless the move overlaps. `about` needs `to`, `overlaps`, the reason, the
// message and, for a request, the id. The caller books the destination.
Move& AddMove(const MoveContext& context, TaskId source, Migration about);
// For one that began in an earlier stream.
Move& RestoreMove(const MoveContext& context, const MigrationReport& report);
void SendMove(Books& books, Move& move);

// Gives up a destination that the move itself has booked, and tells the shim.
void CancelMove(Books& books, Move& move, std::string why);
void RecordStep(Books& books, Move& move, const std::string& message);
// Removes it, with its booking and the mark on its source. `report` is null if the shim never heard of it.
void EndMove(const MoveContext& context, const std::string& id, const MigrationReport* report);

// Tells the shim about a request that has not begun, unless it knows. A refused one is forgotten.
void AnswerRequest(const MoveContext& context, const std::string& id, Migration::State state, std::string message);

}  // namespace berth
