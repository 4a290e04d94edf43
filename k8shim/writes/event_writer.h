#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "absl/time/time.h"
#include "k8shim/client/api_client.h"
#include "k8shim/timers.h"
#include "k8shim/writes/lane.h"

namespace berth::k8shim {

// Something that happened to an object of the core API group.
struct Event {
  std::string kind;
  std::string space;
  std::string name;
  std::string uid;
  bool warning = false;
  std::string action;
  std::string reason;
  std::string note;  // Cut to the 1,024 bytes that the API server takes.
};

// Posts Kubernetes events. Each gets one try, and none is added to a backlog of 10,000. Not thread-safe; what it is
// given must outlive it, and it must outlive its requests.
class EventWriter {
 public:
  // Nothing is sent while `must_yield` returns true.
  EventWriter(ApiClient& api, Timers& timers, std::function<bool()> must_yield);

  void Post(const Event& event);

 private:
  void NoteLoss(const std::string& why);

  Timers& timers_;
  Lane lane_;
  uint64_t last_serial_ = 0;
  absl::Duration next_warning_ = -absl::InfiniteDuration();
};

}  // namespace berth::k8shim
