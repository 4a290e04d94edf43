#pragma once

#include "absl/time/time.h"
#include "common/logging.h"

namespace berth::k8shim {

// For a warning that could come once for each pod: one a minute is a warning, and the rest are debug lines.
class WarningLimit {
 public:
  LogLevel LevelAt(absl::Duration now) {
    if (now < next_) return LogLevel::kDebug;
    next_ = now + absl::Minutes(1);
    return LogLevel::kWarning;
  }

 private:
  absl::Duration next_ = -absl::InfiniteDuration();
};

}  // namespace berth::k8shim
