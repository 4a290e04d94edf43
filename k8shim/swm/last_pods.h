#pragma once

#include <map>
#include <string>

#include "absl/time/time.h"

namespace berth::k8shim::swm {

// What must be known of a workload's pod after its object is gone.
struct LastPod {
  // Stored.
  std::string pod;   // Its UID or, before it is bound, its name. Empty once it is known to have stopped.
  std::string node;  // Where it runs, or is to.
  absl::Time since = absl::UnixEpoch();
  std::string succeeded;  // Says of which Application and revision, if it has.

  // Only in memory.
  bool unborn = false;  // This process knows that it has not been bound.
  absl::Time last_seen = absl::UnixEpoch();
  absl::Time missed = absl::InfiniteFuture();  // When it was first found to be gone.
  std::string failed_pod;                      // The UID of the last that failed.
  absl::Duration retry_delay;
  absl::Time retry_time = absl::InfinitePast();
};

// By workload.
using LastPods = std::map<std::string, LastPod>;

// JSON. Pure functions, of which the second accepts any text.
std::string ToText(const LastPods& pods);
LastPods ReadLastPods(absl::string_view text);

}  // namespace berth::k8shim::swm
