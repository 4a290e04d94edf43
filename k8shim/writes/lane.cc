#include "k8shim/writes/lane.h"

#include <utility>

namespace berth::k8shim {
namespace {

constexpr absl::Duration kYieldFor = absl::Milliseconds(100);

}  // namespace

Lane::Lane(ApiClient& api, Timers& timers, Options options)
    : api_(api), timers_(timers), options_(std::move(options)) {}

void Lane::Await(std::function<void()> turn) {
  if (closed_) return;
  turns_.push_back(std::move(turn));
  SchedulePump(absl::ZeroDuration());
  if (turns_.size() == 1) options_.on_backlog_changed();
}

void Lane::Send(ApiRequest request, ApiClient::Done done) {
  ++in_flight_;
  api_.Send(std::move(request), [this, done = std::move(done)](const ApiResult& result) {
    --in_flight_;
    done(result);
    Pump();
  });
}

void Lane::SchedulePump(absl::Duration delay) {
  if (std::exchange(pump_scheduled_, true)) return;
  timers_.After(delay, [this] {
    pump_scheduled_ = false;
    Pump();
  });
}

void Lane::Pump() {
  while (!turns_.empty() && in_flight_ < options_.max_in_flight) {
    if (options_.must_yield()) {
      SchedulePump(kYieldFor);
      return;
    }
    const std::function<void()> turn = std::move(turns_.front());
    turns_.pop_front();
    turn();
    if (turns_.empty()) options_.on_backlog_changed();
  }
}

}  // namespace berth::k8shim
