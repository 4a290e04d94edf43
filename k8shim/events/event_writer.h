#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <utility>

#include "absl/time/time.h"
#include "k8shim/client/api_client.h"
#include "k8shim/events/requests.h"
#include "k8shim/timers.h"
#include "k8shim/warning_limit.h"
#include "k8shim/writes/rate_limit.h"

namespace berth::k8shim {

// Gives Kubernetes events their turns at the API server: the most telling first, and within one rate limit. A request
// is made only when its turn comes. Not thread-safe; what it is given must outlive it, and it must outlive its
// requests.
class EventWriter {
 public:
  enum class Rank : uint8_t { kNotice, kNewCause, kScheduled, kRepeat };
  using Ticket = std::pair<Rank, uint64_t>;

  struct Counts {
    uint64_t written = 0;
    // The rest were dropped.
    uint64_t outdated = 0;
    uint64_t late = 0;
    uint64_t overflowed = 0;
    uint64_t failed = 0;
  };

  // Nothing is sent while `must_yield` returns true.
  EventWriter(ApiClient& api, Timers& timers, int writes_per_second, std::function<bool()> must_yield);

  // For what is rare and stays true. It gets one try, and is not added to 10,000 others of its kind.
  void Post(Event event);

  // Never runs `turn` inside this call.
  Ticket Await(Rank rank, std::function<void()> turn);
  // Drops the event as outdated, unless its turn has come.
  void Cancel(Ticket ticket) { counts_.outdated += turns_.erase(ticket); }
  // One of these at most, in a turn. The first gives the event one try.
  void Create(const Event& event, absl::Time time);
  void Send(ApiRequest request, ApiClient::Done done);

  // From now on Post and Await drop what they are given, which would otherwise wait for ever.
  void Close() { closed_ = true; }

  // For an event's name.
  uint64_t NextSerial() { return ++last_serial_; }
  void NoteOutdated() { ++counts_.outdated; }
  void NoteLate() { ++counts_.late; }
  void NoteFailure(const ApiResult& result);

  [[nodiscard]] const Counts& counts() const { return counts_; }
  [[nodiscard]] size_t backlog() const { return turns_.size(); }

 private:
  void SchedulePump(absl::Duration delay);
  void Pump();

  ApiClient& api_;
  Timers& timers_;
  const std::function<bool()> must_yield_;
  RateLimit rate_;
  std::map<Ticket, std::function<void()>> turns_;
  size_t posted_ = 0;
  uint64_t last_serial_ = 0;
  int in_flight_ = 0;
  bool pump_scheduled_ = false;
  bool pumping_ = false;
  bool closed_ = false;
  Counts counts_;
  WarningLimit warnings_;
};

}  // namespace berth::k8shim
