#pragma once

#include <memory>
#include <string>

#include "k8shim/cache/cache.h"
#include "k8shim/cache/subscriptions.h"
#include "k8shim/events/event_writer.h"
#include "k8shim/gangs/gangs.h"
#include "k8shim/timers.h"
#include "k8shim/writes/lane.h"

namespace berth::k8shim {

struct GangOptions {
  bool stand_in_pods = false;
  std::string stand_in_image = "registry.k8s.io/pause:3.10";
  bool protect_reserved_nodes = true;
};

// Holds the built-in dialects and what writes about gangs, and registers them. Not thread-safe; what it is given must
// outlive it, and it must outlive its requests.
class GangSupport {
 public:
  GangSupport(const Cache& cache, Gangs& gangs, Subscriptions& subscriptions, Lane& lane, EventWriter& events,
              Timers& timers, const GangOptions& options);
  ~GangSupport();
  GangSupport(const GangSupport&) = delete;
  GangSupport& operator=(const GangSupport&) = delete;

  void OnConfigMapsChanged();
  void OnNodeChanged(const std::string& name);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace berth::k8shim
