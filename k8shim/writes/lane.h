#pragma once

#include <cstddef>
#include <deque>
#include <functional>

#include "k8shim/client/api_client.h"
#include "k8shim/timers.h"

namespace berth::k8shim {

// Gives writers of one urgency their turns at the API server, in order and a few at a time. A writer makes its request
// only when its turn comes, so what is outdated by then is never sent. Not thread-safe; what it is given must outlive
// it, and it must outlive its requests.
class Lane {
 public:
  struct Options {
    int max_in_flight = 1;
    // No turn is given while this returns true.
    std::function<bool()> must_yield;
    // Hears when `backlog` leaves zero or returns to it.
    std::function<void()> on_backlog_changed = [] {};
  };

  Lane(ApiClient& api, Timers& timers, Options options);

  // Never runs `turn` inside this call.
  void Await(std::function<void()> turn);
  // At most once in a turn.
  void Send(ApiRequest request, ApiClient::Done done);
  // From now on Await drops its turn, which would otherwise wait for ever.
  void Close() { closed_ = true; }

  [[nodiscard]] bool closed() const { return closed_; }
  [[nodiscard]] size_t backlog() const { return turns_.size(); }
  [[nodiscard]] bool busy() const { return in_flight_ > 0 || !turns_.empty(); }

 private:
  void SchedulePump(absl::Duration delay);
  void Pump();

  ApiClient& api_;
  Timers& timers_;
  const Options options_;
  std::deque<std::function<void()>> turns_;
  int in_flight_ = 0;
  bool pump_scheduled_ = false;
  bool closed_ = false;
};

}  // namespace berth::k8shim
