#pragma once

#include "absl/time/time.h"
#include "k8shim/cache/cache.h"
#include "k8shim/swm/orders.h"
#include "k8shim/swm/scene.h"
#include "k8shim/swm/writer.h"

// Gives each workload one pod, except while a migration has taken that over.
namespace berth::k8shim::swm {

// A failed pod is kept this long, and twice as long each time that its successor fails soon.
inline constexpr absl::Duration kFirstRetry = absl::Seconds(2);
inline constexpr absl::Duration kLongestRetry = absl::Minutes(5);

// Finds the active pod and whether the workload is stranded, and brings its LastPod up to date.
void ObservePods(Workload& workload, const Cache& cache, absl::Time now);

struct PodContext {
  const Cache& cache;
  const Table<OwnedPod>& pods;
  // As the AssignmentPlan has them. Null if it cannot be written.
  const LastPods* stored = nullptr;
  FindOutcome find_outcome;
};

// Orders the pods that are missing or in the way, and notes the workloads' troubles. Returns whether the passing of
// time alone may call for more.
bool TendPods(Scene& scene, const PodContext& context, Orders& orders);

}  // namespace berth::k8shim::swm
