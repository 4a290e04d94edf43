#pragma once

#include <functional>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "k8shim/cache/cache.h"
#include "k8shim/client/backoff.h"
#include "k8shim/timers.h"
#include "k8shim/warning_limit.h"
#include "k8shim/writes/lane.h"

namespace berth::k8shim {

// Stores the core's reservations as status.nominatedNodeName: the latest for each pod, one write at a time, until it
// succeeds. Not thread-safe; what it is given must outlive it, and it must outlive its requests.
class Nominator {
 public:
  // `on_stored` hears the UID of each pod whose write has made IsStored true.
  Nominator(const Cache& cache, Lane& lane, Timers& timers, std::function<void(const std::string&)> on_stored);

  // The pod must be waiting in the cache. An empty node clears its nomination.
  void Want(const Pod& pod, const std::string& node);
  // The pod has been placed, so nothing more is written until the next Want.
  void Suspend(absl::string_view uid);
  // Call when the pod is bound or gone.
  void Forget(absl::string_view uid) { entries_.erase(uid); }

  // The latest wish, or else what the pod shows. Valid until the next call.
  [[nodiscard]] const std::string& NodeOf(const Pod& pod) const;
  // Whether the API server is known to hold NodeOf.
  [[nodiscard]] bool IsStored(absl::string_view uid) const;

 private:
  struct Entry {
    std::string wanted;
    std::optional<std::string> stored;  // Unknown from the start of a write until its success.
    bool under_way = false;             // Queued, being written or waiting to be retried.
    bool suspended = false;
    std::optional<Backoff> backoff;
  };

  void Queue(const std::string& uid);
  void Write(const std::string& uid);
  void OnResult(const std::string& uid, const std::string& node, const ApiResult& result);

  const Cache& cache_;
  Lane& lane_;
  Timers& timers_;
  const std::function<void(const std::string&)> on_stored_;
  absl::flat_hash_map<std::string, Entry> entries_;
  WarningLimit warnings_;
};

}  // namespace berth::k8shim
