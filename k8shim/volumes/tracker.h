#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/time/time.h"
#include "k8shim/cache/cache.h"
#include "k8shim/timers.h"
#include "k8shim/volumes/interests.h"
#include "k8shim/volumes/storage.h"

namespace berth::k8shim {

// Adds what storage implies to pods and nodes, and says when that may have changed for one that it was asked about.
// Not thread-safe; what it is given must outlive it.
class VolumeTracker {
 public:
  // Changes that concern many pods at once are gathered for at least this long.
  static constexpr absl::Duration kGatherFor = absl::Milliseconds(100);

  // Called from timers: nodes first, then bound pods, then waiting ones by age.
  struct Listener {
    std::function<void(const Node&)> on_node_stale;
    std::function<void(const PodPtr&)> on_pod_stale;
  };

  // One of the two is null.
  struct Waiting {
    PodPtr pod;
    std::shared_ptr<const Condition> obstacle;
  };

  VolumeTracker(Cache& cache, Timers& timers, Listener listener);

  Storage& storage() { return storage_; }
  [[nodiscard]] const Storage& storage() const { return storage_; }

  // The pod as the core should know it: with its claims' tokens, and their node requirements while it
  // waits or can be moved.
  Waiting AsWaiting(const PodPtr& pod);
  PodPtr AsPlaced(const PodPtr& pod);
  NodeTokens TokensOf(const std::string& node);

  // For pods that were asked about but are not in the cache, since they are yet to be made. Called with the UID.
  void SetOnFuturePodStale(std::function<void(const std::string&)> tell) { on_future_pod_stale_ = std::move(tell); }

  void ForgetPod(const std::string& uid) { pods_.Set(uid, {}); }
  void OnNodeChanged(const std::string& name, bool gone);

 private:
  PodPtr Extend(const PodPtr& pod, std::vector<NodeRequirement> requirements, Topics topics);
  void OnChange(Topic topic);
  void Tell(const absl::flat_hash_set<Topic>& topics);

  Cache& cache_;
  Timers& timers_;
  const Listener listener_;
  std::function<void(const std::string&)> on_future_pod_stale_;
  Storage storage_;
  Interests pods_;
  Interests nodes_;
  // A timer is set for each of these that is not empty.
  absl::flat_hash_set<Topic> narrow_changes_;
  absl::flat_hash_set<Topic> broad_changes_;
  absl::Duration gather_for_ = kGatherFor;
};

}  // namespace berth::k8shim
