#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/container/node_hash_map.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "k8shim/cache/cache.h"
#include "k8shim/events/event_writer.h"
#include "k8shim/timers.h"

namespace berth::k8shim {

// Keeps one FailedScheduling event for each waiting pod's latest cause, and folds repeats into its series. Not
// thread-safe; what it is given must outlive it, and it must outlive its requests.
class WaitingEvents {
 public:
  // Between two updates of a series.
  static constexpr absl::Duration kUpdateInterval = absl::Minutes(1);
  // For a write that is throttled or not answered.
  static constexpr int kMaxTries = 4;

  WaitingEvents(const Cache& cache, EventWriter& writer, Timers& timers)
      : cache_(cache), writer_(writer), timers_(timers) {}

  // The pod must be waiting in the cache. `repeats` counts the refusals since the last call in which it was zero. Such
  // a call for the cause that stands counts for nothing.
  void Note(const std::string& uid, std::shared_ptr<const Condition> cause, uint32_t repeats);
  // The cause no longer stands. If the pod is being `tried` and the same cause returns, that is a repeat.
  void Withdraw(absl::string_view uid, bool tried);
  // Call when the pod is bound or gone.
  void Forget(absl::string_view uid);

  [[nodiscard]] bool HasCause(absl::string_view uid) const;
  [[nodiscard]] size_t pod_count() const { return series_.size(); }

 private:
  struct Series {
    std::shared_ptr<const Condition> cause;
    Occurrences occurrences;
    uint32_t before_repeats = 1;  // The count when `repeats` was last zero.
    uint32_t told = 0;            // The count that needs no write.
    absl::Duration next_write = -absl::InfiniteDuration();
    std::optional<EventWriter::Ticket> ticket;
    uint8_t tries = 0;
    bool stands = true;
    bool tried = false;
    bool exists = false;
    bool busy = false;  // It is being written, or waits for `next_write`.
  };
  using Table = absl::node_hash_map<std::string, Series>;

  void CancelTurn(Series& series);
  void Advance(Table::value_type& entry);
  void Write(Table::value_type& entry);
  void OnResult(Series& series, uint32_t count, const ApiResult& result);
  // Ends `busy`. Null if the series has ended meanwhile.
  Table::value_type* Resume(const std::string& uid, uint64_t serial);

  const Cache& cache_;
  EventWriter& writer_;
  Timers& timers_;
  Table series_;
};

}  // namespace berth::k8shim
