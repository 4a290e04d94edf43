#pragma once

#include <functional>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "k8shim/cache/subscriptions.h"
#include "k8shim/client/api_client.h"
#include "k8shim/election/lease.h"
#include "k8shim/timers.h"
#include "k8shim/warning_limit.h"

namespace berth::k8shim {

// Competes for a Lease, for one term. The term is suspended while the Lease cannot be renewed or the core is away, and
// goes on if nobody has taken the Lease meanwhile. Expiry is judged by this process's monotonic clock alone.
// Not thread-safe; what it is given must outlive it, and it must outlive its requests and timers.
class Elector {
 public:
  struct Options {
    LeaseName lease;
    std::string identity;
    std::string purpose;
    absl::Duration duration = absl::Seconds(15);
  };

  // None is called inside the constructor.
  struct Hooks {
    std::function<bool()> caches_warm;
    std::function<bool()> core_reachable;
    // `held` has turned null or ceased to be.
    std::function<void()> on_change;
    // Another shim has led since this one did. This is the last call.
    std::function<void(absl::Status)> on_deposed;
  };

  Elector(ApiClient& api, Timers& timers, Options options, Hooks hooks);

  // A watch of the Lease, by which a release is noticed at once.
  Subscription Subscribe();
  // Frees the Lease if it is ours, and never takes it again. `done` may be called inside this call.
  void Resign(std::function<void()> done);

  // Null unless this shim may write at this very moment.
  [[nodiscard]] const Lease* held() const;
  [[nodiscard]] bool has_led() const { return term_.has_value(); }
  // Why this shim neither leads nor stands by behind another. Empty if it does.
  [[nodiscard]] std::string Problem() const;

 private:
  void Tick();
  void Read();
  void OnRead(const ApiResult& result);
  void Note(const Lease& lease);
  [[nodiscard]] bool MayTake() const;
  void Take();
  void Keep();
  void Write(const Lease& lease);
  void Fail(const char* action, const ApiResult& result);
  void Finish(absl::Duration pause);
  void ReportChange();

  ApiClient& api_;
  Timers& timers_;
  const Options options_;
  const Hooks hooks_;

  std::optional<Lease> seen_;  // Of one that has been deleted, all but its UID and version remain.
  absl::Duration seen_since_;
  std::optional<Lease> term_;  // As this shim last wrote it.
  absl::Duration write_until_ = -absl::InfiniteDuration();
  absl::Duration core_seen_at_;
  absl::Duration next_read_;

  bool busy_ = false;
  bool read_again_ = false;
  bool reported_held_ = false;
  bool ended_ = false;
  std::function<void()> on_resigned_;
  std::string failure_;
  WarningLimit warnings_;
};

}  // namespace berth::k8shim
