#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/node_hash_map.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "common/histogram.h"
#include "k8shim/binding/requests.h"
#include "k8shim/cache/cache.h"
#include "k8shim/cache/ledger.h"
#include "k8shim/client/api_client.h"
#include "k8shim/client/backoff.h"
#include "k8shim/timers.h"

namespace berth::k8shim {

// Carries out placements, many at once and the highest priority first. From its first request on, a binding holds its
// room until the cache shows the pod bound or gone, or until it is known to have failed. Not thread-safe; what it is
// given must outlive it, and it must outlive its requests.
class Binder {
 public:
  // How long after an ambiguous outcome the write is taken to be able to commit still.
  static constexpr absl::Duration kDoubtLasts = absl::Seconds(30);

  struct Failure {
    std::string reason;
    bool outdated = false;  // The cache ruled the node out.
  };

  // Of tries, by BindOutcome, and those that the cache ruled out before they were sent.
  struct Counts {
    uint64_t bound = 0;
    uint64_t not_tried = 0;
    uint64_t ambiguous = 0;
    uint64_t conflict = 0;
    uint64_t refused = 0;
    uint64_t outdated = 0;
    Histogram latency;  // From Add until the answer, for those bound.
  };

  // Called from timers and request callbacks, never inside a call to the binder, which it may call in turn.
  class Listener {
   public:
    virtual ~Listener() = default;
    // What besides the node's own state and room now keeps the pod off it, or nothing.
    [[nodiscard]] virtual std::string FindOtherObjection(const Pod& pod, const Node& node) const = 0;
    virtual void OnBound(const Placement& placement) = 0;
    // The binding has been forgotten, and will never commit.
    virtual void OnBindFailed(const Placement& placement, const Failure& failure) = 0;
    // Once, when several tries have left the outcome unknown. The binder goes on trying.
    virtual void OnBindStalled(const Placement& placement, const std::string& reason) = 0;
  };

  // Starts paused.
  Binder(const Cache& cache, ApiClient& api, Timers& timers, Listener& listener, int max_in_flight);

  // The pod must be waiting in the cache, and have no SentNode. Replaces its earlier placement.
  void Add(Placement placement);
  // Call whenever a waiting pod changes.
  void OnPodChanged(const Pod& pod);
  // Call when the pod is bound or gone, or to take back a placement that has not been sent.
  void Forget(absl::string_view uid);
  void ForgetUnsent();

  // While paused it sends nothing, but still takes answers.
  void SetPaused(bool paused);
  // Counts a placement that was ruled out before it came here.
  void NoteOutdated() { ++counts_.outdated; }

  // The node that the pod may be bound to although the cache does not show it, or null.
  [[nodiscard]] const std::string* SentNode(absl::string_view uid) const;
  [[nodiscard]] size_t backlog() const { return queue_.size(); }
  [[nodiscard]] size_t pod_count() const { return bindings_.size(); }
  [[nodiscard]] const Counts& counts() const { return counts_; }
  [[nodiscard]] int in_flight() const { return in_flight_; }

 private:
  // Minus the pod's priority, and a serial number that tells a binding from an earlier one of the same pod.
  using Rank = std::pair<int64_t, uint64_t>;

  struct Binding {
    Placement placement;
    Rank rank;
    absl::Duration added;
    std::shared_ptr<const Shape> charged;  // Null until it is first sent.
    // Set while the next step is to read the pod, which decides whether this stands.
    std::optional<Failure> failure;
    std::optional<absl::Duration> doubt_ends;
    int ambiguous_tries = 0;
    std::optional<Backoff> backoff;
  };

  Binding* Find(const std::string& uid, Rank rank);
  void SchedulePump();
  void Pump();
  void Bind(Binding& binding, const Pod& pod);
  void Read(Binding& binding, const Pod& pod);
  void Send(const Binding& binding, ApiRequest request, std::function<void(Binding&, const ApiResult&)> then);
  void Count(const ApiResult& result, absl::Duration added);
  void OnBindResult(Binding& binding, const ApiResult& result);
  void OnReadResult(Binding& binding, const ApiResult& result, bool conclusive);
  void Verify(Binding& binding, Failure failure);
  void Retry(Binding& binding, std::optional<absl::Duration> retry_after = std::nullopt);
  void Fail(Binding& binding, const Failure& failure);

  const Cache& cache_;
  ApiClient& api_;
  Timers& timers_;
  Listener& listener_;
  const int max_in_flight_;

  absl::node_hash_map<std::string, Binding> bindings_;
  std::map<Rank, Binding*> queue_;
  Ledger unseen_;
  Counts counts_;
  uint64_t last_serial_ = 0;
  int in_flight_ = 0;
  bool paused_ = true;
  bool pump_scheduled_ = false;
};

}  // namespace berth::k8shim
