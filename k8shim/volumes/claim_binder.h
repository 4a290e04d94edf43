#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "k8shim/binding/requests.h"
#include "k8shim/cache/cache.h"
#include "k8shim/client/backoff.h"
#include "k8shim/timers.h"
#include "k8shim/volumes/progress.h"
#include "k8shim/volumes/storage.h"
#include "k8shim/writes/lane.h"

namespace berth::k8shim {

// Gets the claims of placed pods bound: it writes each choice, and waits for the volume controller. A pod for which
// that fails or takes too long loses its node and pauses. Not thread-safe; what it is given must outlive it, and it
// must outlive its requests.
class ClaimBinder {
 public:
  // Claims that are bound sooner cost no write to the pod's status.
  static constexpr absl::Duration kSlowAfter = absl::Seconds(2);

  // It may call the claim binder in turn, and is never called inside Add or Forget.
  class Listener {
   public:
    virtual ~Listener() = default;
    // The pod keeps its NodeOf until it is forgotten.
    virtual void OnClaimsBound(const Placement& placement) = 0;
    virtual void OnClaimsSlow(const std::string& uid, std::shared_ptr<const Condition> condition) = 0;
    // The pod's pause has begun or ended.
    virtual void OnPauseChanged(const std::string& uid) = 0;
  };

  // Nothing is written while `must_yield` returns true.
  ClaimBinder(const Cache& cache, Storage& storage, ApiClient& api, Timers& timers, Listener& listener,
              absl::Duration timeout, std::function<bool()> must_yield);

  // The pod must be waiting in the cache, and have no NodeOf.
  void Add(Placement placement, const std::vector<Choice>& choices);
  // Call when the pod's claims or their volumes have changed.
  void Review(const std::string& uid);
  void OnNodeGone(const std::string& name);
  // Call when the pod is bound or gone, or its binding has failed.
  void Forget(absl::string_view uid);
  // Forgets the pods that have been through OnClaimsBound.
  void ForgetFinished();

  // The node on which the pod holds room, or null.
  [[nodiscard]] const std::string* NodeOf(absl::string_view uid) const;
  // Why the pod is not to be placed for now, or null.
  [[nodiscard]] std::shared_ptr<const Condition> PauseOf(absl::string_view uid) const;

 private:
  enum class Stage : uint8_t { kBinding, kFinished, kTimedOut, kFailed, kIdle };

  struct Step {
    Choice choice;
    std::optional<std::string> replaced_version;  // As FindProgress takes it.
    bool writing = false;                         // Queued, being written or waiting to be retried.
    std::optional<Backoff> backoff;
  };

  struct Job {
    Placement placement;
    std::vector<Step> steps;
    Stage stage = Stage::kIdle;
    uint64_t serial = 0;  // New with each stage, so that what was set off in an earlier one does nothing.
    std::shared_ptr<const Condition> pause;
    std::optional<Backoff> backoff;  // Lasts from one placement to the next.
  };

  // Wraps `task` so that it runs only if the job is still at this stage.
  template <typename Task>
  auto WhileCurrent(const Job& job, Task task);
  void Enter(Job& job, Stage stage);
  [[nodiscard]] Progress ProgressOf(const Step& step) const;
  // Null if all are bound.
  [[nodiscard]] const Choice* FindUnbound(const Job& job) const;
  void Advance(Job& job);
  void Write(Job& job, size_t step);
  void OnWritten(Job& job, size_t step, const std::string& version, const ApiResult& result);
  void Fail(Job& job, const Choice& choice, const std::string& cause);
  void Pause(Job& job, Stage stage, std::string message, absl::Duration length);
  void Resume(Job& job);

  const Cache& cache_;
  Storage& storage_;
  Timers& timers_;
  Listener& listener_;
  const absl::Duration timeout_;
  Lane lane_;
  absl::node_hash_map<std::string, Job> jobs_;
  uint64_t last_serial_ = 0;
};

}  // namespace berth::k8shim
