#pragma once

#include <functional>

#include "absl/time/time.h"

namespace berth::k8shim {

// The shim's view of time, which tests replace. Tasks run on the shim's thread, and none once the shim is destroyed.
class Timers {
 public:
  virtual ~Timers() = default;

  // Monotonic, since an arbitrary start.
  [[nodiscard]] virtual absl::Duration Now() const = 0;
  [[nodiscard]] virtual absl::Time WallTime() const = 0;
  // Never runs the task inside this call.
  virtual void After(absl::Duration delay, std::function<void()> task) = 0;
};

}  // namespace berth::k8shim
