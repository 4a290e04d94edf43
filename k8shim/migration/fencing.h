#pragma once

#include <string>

#include "absl/time/time.h"
#include "k8shim/cache/cache.h"

namespace berth::k8shim::migration {

// How long a node that is ready again is given to stop the pods that were deleted while it was away.
inline constexpr absl::Duration kReturnGrace = absl::Minutes(1);

// As in "node n1 is not ready". Empty if it exists and is ready.
std::string FindNodeTrouble(const Cache& cache, const std::string& node);
// Whether an administrator has declared, with Kubernetes' taint, that the node runs nothing.
bool IsOutOfService(const Cache& cache, const std::string& node);

// Why a pod whose object is gone may still run on the node, as in "node n1 is not ready". Empty if it cannot: the node
// has been ready ever since the object was `last_seen`, or for kReturnGrace, or has the out-of-service taint.
std::string FindReasonToFence(const Cache& cache, const std::string& node, absl::Time last_seen, absl::Time now);

}  // namespace berth::k8shim::migration
