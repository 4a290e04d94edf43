#pragma once

#include <algorithm>

#include "core/model/nanos.h"

namespace berth::whatif {

// Keeps the time for which copies stop the engine to a twentieth of all time, after a first burst. Not thread-safe.
class CopyAllowance {
 public:
  // How long the next copy has to wait.
  [[nodiscard]] Nanos Wait(Nanos now) const { return std::max<Nanos>(paid_until_ - (kBurst * kShare) - now, 0); }
  void Spend(Nanos pause, Nanos now) { paid_until_ = std::max(paid_until_, now - pause) + (pause * kShare); }

 private:
  static constexpr Nanos kShare = 20;
  static constexpr Nanos kBurst = kSecond / 5;

  Nanos paid_until_ = 0;
};

}  // namespace berth::whatif
