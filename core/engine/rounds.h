#pragma once

#include <algorithm>
#include <cstdint>

#include "core/model/nanos.h"

namespace berth {

// When to try again what has failed before. A round begins when it is asked for, for as long as fruitless tries have
// taken no more than a twentieth of the time.
class Rounds {
 public:
  void WakeAt(Nanos time) { wake_at_ = std::min(wake_at_, time); }
  [[nodiscard]] Nanos Next() const { return std::max(wake_at_, rested_at_); }

  // Returns whether one was due.
  bool Begin(Nanos now) {
    if (Next() > now) return false;
    wake_at_ = kNever;
    return true;
  }

  void Pay(int64_t effort, Nanos now) {
    rested_at_ = std::min(std::max(rested_at_, now - kCredit) + (effort * kPausePerEffort), now + kLongestRest);
  }

 private:
  friend struct Reflection;

  static constexpr Nanos kPausePerEffort = 200;  // A unit takes about 10 ns.
  static constexpr Nanos kCredit = kSecond / 10;
  static constexpr Nanos kLongestRest = 5 * kSecond;

  Nanos wake_at_ = kNever;
  Nanos rested_at_ = 0;
};

}  // namespace berth
