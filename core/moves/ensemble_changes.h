#pragma once

#include <string>

#include "core/moves/copies.h"

namespace berth {

void UpsertEnsemble(const MoveContext& context, EnsembleSpec spec);
// Ignores one that is unknown.
void RemoveEnsemble(const MoveContext& context, const std::string& id);

// Puts it in line for a search, ahead of the retries. One that is under way is given up, if `restarts`.
void SolveSoon(MoveState& moves, Ensemble& ensemble, bool restarts);
// Has it settled at this time, unless it is sooner.
void SetAlarm(MoveState& moves, Ensemble& ensemble, Nanos time);

// Makes the workload's shape and identity those that its next copy will have, as far as its copies tell.
void LearnFromCopies(State& state, const Ensemble& ensemble, Workload& workload, const Copies& copies);

// Null if there is none.
[[nodiscard]] Workload* FindWorkload(MoveState& moves, const std::string& ensemble, const std::string& name);

}  // namespace berth
