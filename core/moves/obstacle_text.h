#pragma once

#include "core/moves/referee.h"

namespace berth {

// Says in `verdict` what the ensemble's search, which has ended without a solution, ran into.
void ExplainObstacle(const MoveContext& context, const Ensemble& ensemble, Referee& referee, EnsemblePlan& verdict);

// As in "0.25".
[[nodiscard]] std::string FormatScore(int64_t millionths);

}  // namespace berth
