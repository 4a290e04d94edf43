#pragma once

#include <algorithm>

#include "absl/time/time.h"

namespace berth::k8shim {

// Allows so many writes a second, and a second's worth in a burst.
class RateLimit {
 public:
  explicit RateLimit(int per_second) : interval_(absl::Seconds(1) / per_second) {}

  // Zero if a write may go now.
  [[nodiscard]] absl::Duration Delay(absl::Duration now) const { return std::max(next_ - now, absl::ZeroDuration()); }
  void Spend(absl::Duration now) { next_ = std::max(next_, now - absl::Seconds(1) + interval_) + interval_; }

 private:
  absl::Duration interval_;
  absl::Duration next_ = -absl::InfiniteDuration();
};

}  // namespace berth::k8shim
