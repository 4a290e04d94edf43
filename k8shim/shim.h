#pragma once

#include <functional>
#include <string>

#include "absl/status/status.h"
#include "k8shim/client/api_client.h"
#include "k8shim/executor.h"
#include "k8shim/mirror.h"
#include "k8shim/parts.h"
#include "k8shim/timers.h"
#include "shimlib/stream_listener.h"

namespace berth::k8shim {

// Joins the parts, and says which of them may write. It writes nothing before its first stream, which must not open
// until the cache is complete. Not thread-safe.
class Shim final : public StreamListener {
 public:
  struct Options {
    int max_inflight_bindings = 0;
    int status_writes_per_second = 0;
    int event_writes_per_second = 100;
    std::string config_namespace = "default";
    absl::Duration volume_timeout = absl::Minutes(10);
    GangOptions gangs;
  };

  // Nothing is written this soon after construction, so that the last writes of a killed predecessor show in the watch,
  static constexpr absl::Duration kSettleAfterStart = absl::Seconds(1);
  // nor this soon after the first stream opens, which is when a predecessor that still runs is told to stop.
  static constexpr absl::Duration kSettleAfterHello = absl::Milliseconds(200);

  // `api` and `timers` must outlive this, and run no callback of it afterwards.
  Shim(ApiClient& api, Timers& timers, const Options& options, std::function<void(absl::Status)> on_superseded);

  Cache& cache() { return parts_.cache; }
  Storage& storage() { return parts_.volumes.storage(); }
  // Nothing is written while the cache is known to be behind.
  void SetCacheBehind(bool behind);
  // Tells the core of a pod in the cache anew, for an OutsideBinder that has changed its mind.
  void Reconcile(const PodPtr& pod) { mirror_.Reconcile(pod); }
  // Sends no further request, for good.
  void StopWriting();
  [[nodiscard]] bool connected() const { return parts_.feed.has_value(); }
  [[nodiscard]] bool MayWrite() const { return settled_ && !cache_behind_ && !stopped_ && !parts_.dry_run; }
  // For writes that only tell people something.
  [[nodiscard]] bool MayInform() const {
    return MayWrite() && parts_.urgent.backlog() == 0 && parts_.binder.backlog() == 0;
  }
  Parts& parts() { return parts_; }
  [[nodiscard]] const Parts& parts() const { return parts_; }
  [[nodiscard]] size_t held_back_count() const { return mirror_.held_back_count(); }
  [[nodiscard]] int bindings_in_flight() const { return parts_.binder.in_flight(); }

  void OnStreamOpened(UpdateWriter& writer) override;
  void OnDecisions(const v1::Decisions& decisions) override;
  void OnStreamClosed() override;
  void OnSuperseded(const absl::Status& why) override;

 private:
  // Preemption goes first, then bindings, then conditions, then events.
  void PaceBindings() { parts_.binder.SetPaused(!MayWrite() || parts_.urgent.backlog() > 0); }

  Timers& timers_;
  const std::function<void(absl::Status)> on_superseded_;
  const absl::Duration start_;
  Mirror mirror_;
  Executor executor_;
  Parts parts_;

  bool ever_connected_ = false;
  bool settled_ = false;
  bool cache_behind_ = false;
  bool stopped_ = false;
};

}  // namespace berth::k8shim
