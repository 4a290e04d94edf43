#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "k8shim/cache/cache.h"
#include "k8shim/client/api_client.h"
#include "k8shim/client/backoff.h"
#include "k8shim/timers.h"
#include "k8shim/warning_limit.h"
#include "k8shim/writes/rate_limit.h"

namespace berth::k8shim {

// Writes PodScheduled=False on waiting pods: only the latest wish for each, and only if the pod shows another cause.
// Each patch is conditional on the version of the pod that was seen unbound, so none can land after a binding.
// Not thread-safe; what it is given must outlive it, and it must outlive its requests.
class ConditionWriter {
 public:
  // Nothing is sent while `must_yield` returns true. Up to a second's worth of writes may go in a burst.
  ConditionWriter(const Cache& cache, ApiClient& api, Timers& timers, int writes_per_second,
                  std::function<bool()> must_yield);

  // The pod must be waiting in the cache.
  void Want(const std::string& uid, std::shared_ptr<const Condition> condition);
  // The wish is outdated.
  void Withdraw(const std::string& uid);
  // Call whenever a waiting pod changes.
  void OnPodChanged(const std::string& uid) { Advance(uid); }
  // Call when the pod is bound or gone.
  void Forget(absl::string_view uid) { entries_.erase(uid); }

  // Whether writes wait for anything but their own rate limit.
  [[nodiscard]] bool needs_room() const { return !queue_.empty() && !throttled_; }
  [[nodiscard]] size_t backlog() const { return queue_.size(); }
  [[nodiscard]] size_t pod_count() const { return entries_.size(); }
  [[nodiscard]] uint64_t written() const { return written_; }

 private:
  struct Entry {
    std::shared_ptr<const Condition> wanted;  // Null once written or withdrawn.
    // It is queued, being written or waiting to be retried, under this number.
    uint64_t turn = 0;
    // The version that our last write replaced. While the cache shows it, the cache is behind.
    std::string replaced_version;
    std::optional<Backoff> backoff;
  };
  struct Turn {
    std::string uid;
    uint64_t number = 0;
  };

  Entry* Find(const Turn& turn);
  // Whether to write now. Erases an entry that has nothing more to do.
  bool NeedsWrite(const std::string& uid, const Entry& entry);
  void Advance(const std::string& uid);
  void SchedulePump(absl::Duration delay);
  void Pump();
  void Write(const Turn& turn, const Entry& entry);
  void RetryLater(const Turn& turn, Entry& entry, const ApiResult& result);

  const Cache& cache_;
  ApiClient& api_;
  Timers& timers_;
  RateLimit rate_;
  const std::function<bool()> must_yield_;

  absl::flat_hash_map<std::string, Entry> entries_;
  std::deque<Turn> queue_;
  uint64_t last_turn_ = 0;
  uint64_t written_ = 0;
  WarningLimit warnings_;
  int in_flight_ = 0;
  bool pump_scheduled_ = false;
  bool throttled_ = false;
};

}  // namespace berth::k8shim
