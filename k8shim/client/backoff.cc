#include "k8shim/client/backoff.h"

#include <algorithm>

namespace berth {

Backoff::Backoff(absl::Duration first, absl::Duration longest)
    : first_(first), longest_(longest), next_(first), random_(std::random_device()()) {}

absl::Duration Backoff::Next(std::optional<absl::Duration> retry_after) {
  constexpr absl::Duration kLongestRetryAfter = absl::Minutes(5);
  const absl::Duration delay = next_ * std::uniform_real_distribution(0.5, 1.0)(random_);
  next_ = std::min(next_ * 2, longest_);
  return std::max(delay, std::min(retry_after.value_or(absl::ZeroDuration()), kLongestRetryAfter));
}

}  // namespace berth
