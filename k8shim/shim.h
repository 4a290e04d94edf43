#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "k8shim/binding/binder.h"
#include "k8shim/binding/rivals.h"
#include "k8shim/cache/applications.h"
#include "k8shim/cache/cache.h"
#include "k8shim/client/api_client.h"
#include "k8shim/conditions/condition_writer.h"
#include "k8shim/configuration/configurator.h"
#include "k8shim/feed/feed.h"
#include "k8shim/preemption/evictor.h"
#include "k8shim/preemption/nominator.h"
#include "k8shim/timers.h"
#include "k8shim/volumes/claim_binder.h"
#include "k8shim/volumes/tracker.h"
#include "k8shim/writes/event_writer.h"
#include "k8shim/writes/lane.h"
#include "shimlib/stream_listener.h"

namespace berth::v1 {
class Disruption;
class Placement;
class Rejection;
class Reservation;
class Waiting;
}  // namespace berth::v1

namespace berth::k8shim {

// Joins the parts: decides from the cache and the bindings under way what the core should believe of each pod, and
// hands the core's decisions to the parts that write. It writes nothing before its first stream, which must not open
// until the cache is complete. Not thread-safe.
class Shim final : public StreamListener,
                   private Cache::Observer,
                   private Binder::Listener,
                   private ClaimBinder::Listener {
 public:
  struct Options {
    int max_inflight_bindings = 0;
    int status_writes_per_second = 0;
    std::string config_namespace = "default";
    absl::Duration volume_timeout = absl::Minutes(10);
  };

  // Nothing is written this soon after construction, so that the last writes of a killed predecessor show in the watch,
  static constexpr absl::Duration kSettleAfterStart = absl::Seconds(1);
  // nor this soon after the first stream opens, which is when a predecessor that still runs is told to stop.
  static constexpr absl::Duration kSettleAfterHello = absl::Milliseconds(200);

  // `api` and `timers` must outlive this, and run no callback of it afterwards.
  Shim(ApiClient& api, Timers& timers, const Options& options, std::function<void(absl::Status)> on_superseded);

  Cache& cache() { return cache_; }
  Storage& storage() { return volumes_.storage(); }
  // Nothing is written while the cache is known to be behind.
  void SetCacheBehind(bool behind);
  // Sends no further request, for good.
  void StopWriting();
  [[nodiscard]] bool connected() const { return feed_.has_value(); }
  [[nodiscard]] int bindings_in_flight() const { return binder_.in_flight(); }

  void OnStreamOpened(UpdateWriter& writer) override;
  void OnDecisions(const v1::Decisions& decisions) override;
  void OnStreamClosed() override;
  void OnSuperseded(const absl::Status& why) override;

 private:
  void OnPodChanged(const PodPtr& before, const PodPtr& after) override;
  void OnNodeChanged(const std::string& name, const Node* node) override;
  void OnNamespaceChanged(const std::string& name) override;
  void OnBudgetChanged(const std::string& id, const Budget* budget) override;
  void OnPriorityClassChanged(const std::string& name) override;
  void OnConfigMapsChanged() override { configurator_.OnConfigMapsChanged(); }

  [[nodiscard]] std::string FindOtherObjection(const Pod& pod, const Node& node) const override;
  void OnBound(const Placement& placement) override;
  void OnBindFailed(const Placement& placement, const Binder::Failure& failure) override;
  void OnBindStalled(const Placement& placement, const std::string& reason) override;

  void OnClaimsBound(const Placement& placement) override;
  void OnClaimsSlow(const std::string& uid, std::shared_ptr<const Condition> condition) override;
  void OnPauseChanged(const std::string& uid) override;

  void SendNode(const Node& node);
  void SendAllocation(const PodPtr& pod, const std::string& node);
  void Reconcile(const PodPtr& pod);
  void ReconcileWaiting(const PodPtr& pod);
  // Binds the pod's claims first, if it has any that need it.
  void CarryOut(Placement placement);
  void HoldBack(const Pod& pod, std::shared_ptr<const Condition> why);
  void RefreshApplicationOf(const PodPtr& pod);
  // An empty node ends the pod's reservation.
  void Reserve(const Pod& pod, const std::string& node);
  void Apply(const v1::Reservation& reservation);
  void Apply(const v1::Disruption& disruption);
  void Apply(const v1::Placement& placement);
  void Apply(const v1::Waiting& waiting);
  void Apply(const v1::Rejection& rejection);
  // Whether the core knows the pod as an ask, and no binding of it has been sent.
  [[nodiscard]] bool AwaitsDecision(const std::string& uid) const;
  [[nodiscard]] bool MayWrite() const { return settled_ && !cache_behind_ && !stopped_; }
  // Preemption goes first, then bindings, then conditions and events.
  void PaceBindings() { binder_.SetPaused(!MayWrite() || urgent_.backlog() > 0); }
  [[nodiscard]] bool MayInform() const { return MayWrite() && urgent_.backlog() == 0 && !binder_.has_backlog(); }

  Timers& timers_;
  const std::function<void(absl::Status)> on_superseded_;
  const absl::Duration start_;
  Cache cache_;
  Rivals rivals_;
  Applications applications_;
  Lane urgent_;
  Binder binder_;
  VolumeTracker volumes_;
  ClaimBinder claim_binder_;
  ConditionWriter conditions_;
  EventWriter events_;
  Nominator nominator_;
  Evictor evictor_;
  Configurator configurator_;
  std::optional<Feed> feed_;

  absl::flat_hash_set<std::string> held_back_;
  absl::flat_hash_map<std::string, int> outdated_placements_;
  bool ever_connected_ = false;
  bool settled_ = false;
  bool cache_behind_ = false;
  bool stopped_ = false;
};

}  // namespace berth::k8shim
