// The bandwidth that an ensemble holds, before, during and after the steps of its plan.
#pragma once

#include <string>
#include <vector>

#include "core/moves/copies.h"

namespace berth {

// Takes from each link what the active routes or the planned ones need of it, whichever is more.
void TakeBandwidth(Fabric& fabric, Ensemble& ensemble);

// Whether the grant gives the flow all that it needs between these nodes.
[[nodiscard]] bool Serves(const Fabric& fabric, const FlowSpec& flow, const Grant& grant, const std::string& from,
                          const std::string& to);

// Gives each flow its planned route once its ends are there, unless that would oversell a link beside the routes that
// others still have.
void SwitchRoutes(Fabric& fabric, Ensemble& ensemble, const std::vector<Copies>& copies);
// Whether a flow would be left without its route for that reason, if this workload alone went to its target.
[[nodiscard]] bool LacksBandwidthToMove(Fabric& fabric, const Ensemble& ensemble, const std::vector<Copies>& copies,
                                        uint32_t workload);

// Whether a link that it uses is oversold, and another ensemble is already moving off such a link.
[[nodiscard]] bool AwaitsBandwidth(const MoveState& moves, const Ensemble& ensemble);

[[nodiscard]] bool HasFlows(const Ensemble& ensemble, uint32_t workload);

}  // namespace berth
