#pragma once

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "k8shim/client/cluster_config.h"

// The two steps around the removal of Berth from a cluster. Both block, may be repeated, and after a failed request
// try again until `patience` is over.
namespace berth::k8shim {

// While the shim still runs: deletes every unfinished Migration, which the shim then undoes or completes, and waits
// until none is left.
absl::Status EndMigrations(ClusterConfig cluster, absl::Duration patience);

// Once it has stopped: deletes stand-in pods, and takes Berth's finalizers and its guards of nodes off.
absl::Status RemoveLeftovers(ClusterConfig cluster, absl::Duration patience);

}  // namespace berth::k8shim
