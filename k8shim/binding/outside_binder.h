#pragma once

#include <string>

#include "k8shim/cache/cache.h"

namespace berth::k8shim {

// Stands for another scheduler that binds some of Berth's pods. The core still chooses their nodes, but the shim writes
// neither their bindings nor their conditions.
class OutsideBinder {
 public:
  virtual ~OutsideBinder() = default;

  // Whether it binds this pod. The rest is asked only of such pods, while they wait.
  [[nodiscard]] virtual bool Binds(const Pod& pod) const = 0;
  // The node whose room is held for the pod, or null.
  [[nodiscard]] virtual const std::string* NodeOf(const Pod& pod) const = 0;
  // The pod as the core should be asked about it, or null if it should not be.
  virtual PodPtr AsAsked(const PodPtr& pod) = 0;
  virtual void OnPlaced(const PodPtr& pod, const std::string& node) = 0;
};

}  // namespace berth::k8shim
