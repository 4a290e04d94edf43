#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace berth {

// Of durations. A plain value.
struct Histogram {
  static constexpr std::array kBounds = {0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0, 60.0, 300.0, 1800.0, 10800.0};

  void Observe(double seconds) {
    ++counts.at(std::ranges::lower_bound(kBounds, seconds) - kBounds.begin());
    sum += seconds;
  }

  std::array<uint64_t, kBounds.size() + 1> counts{};
  double sum = 0;
};

}  // namespace berth
