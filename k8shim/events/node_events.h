#pragma once

#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/time/time.h"
#include "k8shim/cache/cache.h"
#include "k8shim/events/event_writer.h"
#include "k8shim/timers.h"

namespace berth::k8shim {

// Warns on nodes that the core rejects or that are overfilled. Not thread-safe; what it is given must outlive it.
class NodeEvents {
 public:
  // A node that is overfilled time and again is warned no more often than this.
  static constexpr absl::Duration kQuietFor = absl::Minutes(10);

  NodeEvents(const Cache& cache, EventWriter& writer, Timers& timers)
      : cache_(cache), writer_(writer), timers_(timers) {}

  // Call when the node, or a pod that is bound to it, has changed or gone.
  void Review(const std::string& name);
  void OnRejected(const std::string& name, const std::string& reason);

 private:
  struct Told {
    std::string rejection;
    bool overfilled = false;
    bool queued = false;
    absl::Duration quiet_until = -absl::InfiniteDuration();
  };

  void WarnOverfilled(const std::string& name);

  const Cache& cache_;
  EventWriter& writer_;
  Timers& timers_;
  absl::flat_hash_map<std::string, Told> told_;
};

}  // namespace berth::k8shim
