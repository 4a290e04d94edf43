#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "k8shim/cache/cache.h"

namespace berth::k8shim {

// Groups Berth's pods by application. Which pod speaks for an application depends only on the pods that exist, not on
// the order in which they were seen, so a restart does not change it. Not thread-safe.
class Applications {
 public:
  // Pods with a Binding's record, then the oldest, then by name.
  struct SpeaksFirst {
    bool operator()(const PodPtr& left, const PodPtr& right) const;
  };

  struct Application {
    std::set<PodPtr, SpeaksFirst> pods;  // Never empty.
    int64_t create_time = 0;             // Of the oldest pod that it has had.

    // The pod whose queue, user and groups are the application's.
    [[nodiscard]] const PodPtr& speaker() const { return *pods.begin(); }
    // The name of its first pod, which may be gone.
    [[nodiscard]] const std::string& originator() const;
  };

  // The cache must outlive this.
  explicit Applications(const Cache& cache) : cache_(cache) {}

  // Follows the cache. Adds to `changed` the pods that may have become or ceased to be an originator.
  void OnPodChanged(const PodPtr& before, const PodPtr& after, std::vector<PodPtr>& changed);

  // Null if it has no pod. Valid until the next change.
  [[nodiscard]] const Application* Find(const std::string& id) const;
  [[nodiscard]] std::vector<PodPtr> PodsIn(const std::string& space) const;

 private:
  // Either pod may be null.
  void Replace(const std::string& id, const PodPtr& leaving, const PodPtr& joining, std::vector<PodPtr>& changed);

  const Cache& cache_;
  // Ordered, so that the ids of a namespace lie together.
  std::map<std::string, Application> applications_;
};

}  // namespace berth::k8shim
