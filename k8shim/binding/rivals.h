#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "k8shim/cache/cache.h"

namespace berth::k8shim {

// The bound pods that can make a placement wrong after the core has decided it: all that hold host ports, and for
// anti-affinity the latest that the core could not foresee. Not thread-safe; the cache must outlive it.
class Rivals {
 public:
  // Bounds the work for each binding.
  static constexpr size_t kMaxSurprises = 256;

  explicit Rivals(const Cache& cache) : cache_(cache) {}

  // Follows the cache. `foreseen` says that the core needs no news to know where `after` is.
  void OnPodChanged(const PodPtr& before, const PodPtr& after, bool foreseen);

  // Why the pod must not go to that node, or nothing.
  [[nodiscard]] std::string FindObjection(const Pod& pod, const Node& node) const;

 private:
  // Whether the anti-affinity of `owner` keeps `other` away, if the two are on these nodes.
  [[nodiscard]] bool Repels(const Pod& owner, const Pod& other, const Node& node, const std::string& rivals_node) const;

  const Cache& cache_;
  absl::flat_hash_map<std::string, std::vector<PodPtr>> port_holders_;  // By node.
  std::vector<PodPtr> surprises_;                                       // The oldest first.
};

}  // namespace berth::k8shim
