#pragma once

#include <cstddef>
#include <deque>
#include <string>

#include "absl/time/time.h"
#include "k8shim/cache/cache.h"
#include "k8shim/events/event_writer.h"
#include "k8shim/timers.h"

namespace berth::k8shim {

// Tells pods where they were bound, if there is room for it soon. Not thread-safe; what it is given must outlive it.
class ScheduledEvents {
 public:
  // Later than this, the kubelet's events have said as much.
  static constexpr absl::Duration kLongestDelay = absl::Seconds(10);

  ScheduledEvents(const Cache& cache, EventWriter& writer, Timers& timers)
      : cache_(cache), writer_(writer), timers_(timers) {}

  // Call when the cache shows the pod bound.
  void Add(const std::string& uid);

  // Those that the writer's backlog does not count.
  [[nodiscard]] size_t backlog() const { return queue_.empty() ? 0 : queue_.size() - 1; }

 private:
  struct Bound {
    std::string uid;
    absl::Duration time;
  };

  void AwaitTurn();
  void DropLate();
  void WriteNext();

  const Cache& cache_;
  EventWriter& writer_;
  Timers& timers_;
  std::deque<Bound> queue_;  // One turn is awaited while it is not empty.
};

}  // namespace berth::k8shim
