#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "k8shim/parts.h"

namespace berth::k8shim {

// The placements of a dry run. Each stays unanswered for as long as it could be carried out, and is then given back to
// the core, which decides again. Not thread-safe. It must be cleared when the feed ends.
class HeldPlacements {
 public:
  explicit HeldPlacements(Parts& parts) : parts_(parts) {}

  // Review the node afterwards.
  void Add(const Pod& pod, const std::string& node, uint64_t attempt);
  // Does not tell the core.
  void Remove(const std::string& uid);
  // Call when the pod is bound or gone.
  void Forget(const std::string& uid);
  void Clear();

  // Gives back those that the node, as the cache shows it, no longer admits. The earliest keep their room.
  void Review(const std::string& node);
  void ReviewNodeOf(const std::string& uid);
  // The core cannot preempt what was never bound, so these would stand in the way of a more urgent pod.
  void GiveBackBelow(int32_t priority);

 private:
  struct Held {
    std::string node;
    uint64_t attempt = 0;
    int32_t priority = 0;
    bool reviewed = false;
  };

  void GiveBack(const std::string& uid, const std::string& why, bool outdated);

  Parts& parts_;
  absl::flat_hash_map<std::string, Held> held_;
  // By attempt, and by priority.
  absl::flat_hash_map<std::string, std::set<std::pair<uint64_t, std::string>>> on_node_;
  std::set<std::pair<int32_t, std::string>> least_urgent_first_;
  // How many of a pod's placements in a row were ruled out as they came.
  absl::flat_hash_map<std::string, int> misses_;
};

}  // namespace berth::k8shim
