#pragma once

#include <optional>
#include <random>

#include "absl/time/time.h"

namespace berth {

// Delays between retries, which double from `first` up to `longest`. Not thread-safe.
class Backoff {
 public:
  Backoff(absl::Duration first, absl::Duration longest);

  // The next delay, less a random part of up to half so that clients spread out. It is never below the server's
  // `retry_after`, of which at most five minutes are honoured.
  absl::Duration Next(std::optional<absl::Duration> retry_after = std::nullopt);
  void Reset() { next_ = first_; }

 private:
  absl::Duration first_;
  absl::Duration longest_;
  absl::Duration next_;
  std::minstd_rand random_;
};

}  // namespace berth
