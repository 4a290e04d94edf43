#pragma once

#include <functional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "k8shim/cache/cache.h"
#include "k8shim/cache/subscriptions.h"
#include "k8shim/timers.h"

namespace berth::k8shim::migration {

// Tells the cache which Jobs tolerate the eviction of their pods. Not thread-safe; what it is given must outlive it.
class Jobs {
 public:
  // `on_stale` hears of each pod that has become mobile, or ceased to be.
  Jobs(Cache& cache, Timers& timers, std::function<void(const PodPtr&)> on_stale)
      : cache_(cache), timers_(timers), on_stale_(std::move(on_stale)) {}

  // Until it is served, no Job's pod is moved.
  Subscription Subscribe();

 private:
  bool Set(Json job);
  void Remove(const std::string& key);
  void Change(const std::string& uid, bool tolerant);

  Cache& cache_;
  Timers& timers_;
  const std::function<void(const PodPtr&)> on_stale_;
  absl::flat_hash_map<std::string, std::string> uids_;  // By "<namespace>/<name>".
  absl::flat_hash_set<std::string> changed_;
};

}  // namespace berth::k8shim::migration
