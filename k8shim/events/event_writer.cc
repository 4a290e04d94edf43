#include "k8shim/events/event_writer.h"

#include <algorithm>

#include "common/logging.h"

namespace berth::k8shim {
namespace {

constexpr int kMaxInFlight = 16;
constexpr size_t kMaxPosted = 10'000;
constexpr absl::Duration kYieldFor = absl::Milliseconds(100);
// At the rate limit, events go in bursts, since waking for a write costs more than the write.
constexpr absl::Duration kBetweenBursts = absl::Milliseconds(500);

}  // namespace

EventWriter::EventWriter(ApiClient& api, Timers& timers, int writes_per_second, std::function<bool()> must_yield)
    : api_(api), timers_(timers), must_yield_(std::move(must_yield)), rate_(writes_per_second) {}

void EventWriter::Post(Event event) {
  if (closed_) return;
  if (posted_ >= kMaxPosted) {
    ++counts_.overflowed;
    Log(warnings_.LevelAt(timers_.Now()), "events are being lost: too many wait to be sent");
    return;
  }
  ++posted_;
  Await(Rank::kNotice, [this, event = std::move(event), time = timers_.WallTime()] {
    --posted_;
    Create(event, time);
  });
}

EventWriter::Ticket EventWriter::Await(Rank rank, std::function<void()> turn) {
  const Ticket ticket = {rank, NextSerial()};
  if (closed_) return ticket;
  turns_.emplace(ticket, std::move(turn));
  if (!pumping_) SchedulePump(absl::ZeroDuration());
  return ticket;
}

void EventWriter::Create(const Event& event, absl::Time time) {
  Send(CreateEventRequest(event, {.first = time, .serial = NextSerial()}), [this](const ApiResult& result) {
    if (!result.ok()) NoteFailure(result);
  });
}

void EventWriter::Send(ApiRequest request, ApiClient::Done done) {
  ++in_flight_;
  rate_.Spend(timers_.Now());
  api_.Send(std::move(request), [this, done = std::move(done)](const ApiResult& result) {
    --in_flight_;
    if (result.ok()) ++counts_.written;
    done(result);
    if (!pump_scheduled_) Pump();
  });
}

void EventWriter::NoteFailure(const ApiResult& result) {
  ++counts_.failed;
  Log(warnings_.LevelAt(timers_.Now()), "events are being lost: %s", result.ToString());
}

void EventWriter::SchedulePump(absl::Duration delay) {
  if (std::exchange(pump_scheduled_, true)) return;
  timers_.After(delay, [this] {
    pump_scheduled_ = false;
    Pump();
  });
}

void EventWriter::Pump() {
  while (!turns_.empty() && in_flight_ < kMaxInFlight) {
    const absl::Duration delay = rate_.Delay(timers_.Now());
    if (must_yield_() || delay > absl::ZeroDuration()) {
      SchedulePump(delay > absl::ZeroDuration() ? std::max(kBetweenBursts, delay) : kYieldFor);
      return;
    }
    pumping_ = true;
    turns_.extract(turns_.begin()).mapped()();
    pumping_ = false;
  }
}

}  // namespace berth::k8shim
