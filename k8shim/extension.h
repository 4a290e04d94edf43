#pragma once

#include <string>

#include "k8shim/cache/cache.h"

namespace berth {
class UpdateWriter;
namespace v1 {
class Decisions;
}
}  // namespace berth

namespace berth::k8shim {

// A part of the shim that has its own dealings with the core. Each call comes after the other parts have had theirs.
class Extension {
 public:
  virtual ~Extension() = default;

  // What is written before this returns belongs to the snapshot. The writer is valid until OnStreamClosed.
  virtual void OnStreamOpened(UpdateWriter& writer) = 0;
  virtual void OnStreamClosed() = 0;
  virtual void OnDecisions(const v1::Decisions& decisions) = 0;

  // As in Cache::Observer. The second is only for pods that have or had a Mobility.
  virtual void OnPodChanged(const PodPtr& /*before*/, const PodPtr& /*after*/) {}
  virtual void OnMobilePodChanged(const PodPtr& /*before*/, const PodPtr& /*after*/) {}
  virtual void OnNodeChanged(const std::string& /*name*/) {}
  virtual void OnNamespaceChanged(const std::string& /*name*/) {}
};

}  // namespace berth::k8shim
