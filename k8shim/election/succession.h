#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "k8shim/cache/watches.h"
#include "k8shim/election/catch_up.h"
#include "k8shim/election/elector.h"
#include "k8shim/election/leader_label.h"

namespace berth {
class MetricsPage;
}

namespace berth::k8shim {

// Takes a shim from standing by to leading. A standby's watches keep their objects to themselves, so that the rest of
// the shim first sees the cluster when it leads, as it would after a start, and remembers nothing outdated.
// Not thread-safe; what it is given must outlive it, and it must outlive its requests and timers.
class Succession {
 public:
  struct Options {
    Elector::Options elector;
    std::string pod_name;  // Empty outside a pod.
  };

  // Make it before the loop runs, and before `watches` follow `subscriptions`. Those added so far are listed only by a
  // leader. The hooks' `on_change` also hears when `caught_up` turns true.
  Succession(ApiClient& api, Timers& timers, Watches& watches, Subscriptions& subscriptions, Options options,
             Elector::Hooks hooks);

  Elector& elector() { return elector_; }
  // Whether the cache has been given all that a predecessor wrote.
  [[nodiscard]] bool caught_up() const { return caught_up_; }
  void AddMetrics(MetricsPage& page) const;

 private:
  void OnLeaseChanged();
  void OnCaughtUp();

  ApiClient& api_;
  Timers& timers_;
  Watches& watches_;
  Subscriptions& subscriptions_;
  const Options options_;
  const std::function<void()> on_change_;
  std::vector<Subscription> deferred_;
  Elector elector_;
  std::optional<LeaderLabel> label_;
  std::optional<CatchUp> catch_up_;
  absl::Duration led_at_;
  absl::Duration catch_up_time_;
  bool may_label_ = false;
  bool caught_up_ = false;
};

}  // namespace berth::k8shim
