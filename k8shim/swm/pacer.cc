#include "k8shim/swm/pacer.h"

#include <algorithm>
#include <utility>

namespace berth::k8shim::swm {
namespace {

constexpr int kRestPerWork = 4;
// One slow look must not put off the answer to the next edit for long.
constexpr absl::Duration kLongestGather = absl::Seconds(1);

}  // namespace

Pacer::Pacer(Timers& timers, std::function<void(const std::string&)> look) : timers_(timers), look_(std::move(look)) {}

void Pacer::Touch(const std::string& scope) {
  touched_.insert(scope);
  Schedule();
}

void Pacer::Poll(const std::string& scope) {
  if (polled_.empty()) {
    timers_.After(kPoll, [this] {
      for (const std::string& polled : std::exchange(polled_, {})) Touch(polled);
    });
  }
  polled_.insert(scope);
}

void Pacer::SetPaused(bool paused) {
  paused_ = paused;
  Schedule();
}

void Pacer::Flush() {
  if (paused_) return;
  const absl::Duration start = timers_.Now();
  for (const std::string& scope : std::exchange(touched_, {})) look_(scope);
  gather_ = std::clamp((timers_.Now() - start) * kRestPerWork, kGather, kLongestGather);
}

void Pacer::Schedule() {
  if (paused_ || touched_.empty() || std::exchange(scheduled_, true)) return;
  timers_.After(gather_, [this] {
    Flush();
    scheduled_ = false;
    Schedule();
  });
}

}  // namespace berth::k8shim::swm
