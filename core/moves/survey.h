// States an ensemble, and the cluster as it is, as a problem for the solver.
#pragma once

#include "core/moves/referee.h"

namespace berth {

// Sets `ensemble.solve`, with all but the workloads' options.
void BeginSurvey(const MoveContext& context, Ensemble& ensemble, const std::vector<Copies>& copies);

// Finds options until the effort is spent, and with the last workload's starts the solver.
void Survey(const MoveContext& context, Ensemble& ensemble, Referee& referee);

// Zero for a node that is not listed.
[[nodiscard]] int64_t ScoreOf(const WorkloadSpec& workload, const std::string& node);

}  // namespace berth
