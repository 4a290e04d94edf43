#pragma once

#include <cstdint>
#include <string>

#include "absl/time/time.h"
#include "k8shim/swm/orders.h"
#include "k8shim/swm/scene.h"

// The phases and conditions of Applications and their group. Pure functions.
namespace berth::k8shim::swm {

enum class Progress : uint8_t { kAtRest, kPlacing, kScheduling };
Progress ProgressOf(const Scene& scene);

// Why the scene has no solution. Only if it is infeasible.
std::string DescribeInfeasibility(const Scene& scene);

// `attempts` counts the versions that have been solved. `plan_problem` says why the AssignmentPlan cannot be written.
void ShowStatuses(const Scene& scene, int64_t attempts, const std::string& plan_problem, Orders& orders);

}  // namespace berth::k8shim::swm
