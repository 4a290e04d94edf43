#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "k8shim/client/api_client.h"
#include "k8shim/timers.h"
#include "k8shim/warning_limit.h"

namespace berth::k8shim {

// Makes sure that the watch of pods has shown all that was written before this was made. A consistent read of one pod
// gives the store's revision, and the watch must pass it. If it stands still, all pods are listed instead.
// Not thread-safe; what it is given must outlive it, and it must outlive its requests and timers.
class CatchUp {
 public:
  // None is called inside the constructor.
  struct Hooks {
    // Where the watch is. Empty during a list.
    std::function<std::string()> version;
    // Changes a pod, so that even a quiet cluster's watch passes the revision. Returns whether it can.
    std::function<bool()> nudge;
    std::function<void()> list;
    std::function<void()> done;
  };

  // The read is made in the namespace `space`.
  CatchUp(ApiClient& api, Timers& timers, std::string space, Hooks hooks);

  [[nodiscard]] bool listed() const { return listed_; }

 private:
  void Read();
  void OnRead(const ApiResult& result);
  void Look();

  ApiClient& api_;
  Timers& timers_;
  const std::string space_;
  const Hooks hooks_;
  std::optional<uint64_t> revision_;  // Nothing if the server's versions are not numbers.
  absl::Duration patience_;
  std::string last_version_;
  absl::Duration last_progress_;
  bool listed_ = false;
  WarningLimit warnings_;
};

}  // namespace berth::k8shim
