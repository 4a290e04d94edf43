#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

namespace berth {

// Amounts of up to eight resources, rounded to floats so that they compare in one step. Rounding keeps order, so
// lanes can prove that a request does not fit, though never that it does.
struct Lanes {
  static constexpr size_t kCount = 8;
  std::array<float, kCount> values{};

  void RaiseTo(const Lanes& other) {
    for (size_t i = 0; i < kCount; ++i) values[i] = std::max(values[i], other.values[i]);
  }

  [[nodiscard]] bool Covers(const Lanes& other) const {
    int short_lanes = 0;
    for (size_t i = 0; i < kCount; ++i) short_lanes += static_cast<int>(values[i] < other.values[i]);
    return short_lanes == 0;
  }
};

}  // namespace berth
