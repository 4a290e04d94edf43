#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <random>

namespace berth::solver {

// The same draws on every platform, which the standard's distributions do not promise.
class Random {
 public:
  explicit Random(uint64_t seed = 1) : engine_(seed) {}

  // `count` is positive.
  int32_t Below(size_t count) { return static_cast<int32_t>((engine_() >> 32) * count >> 32); }
  int32_t Between(int32_t least, int32_t most) { return least + Below(most - least + 1); }
  bool OneIn(size_t count) { return Below(count) == 0; }
  // Below `count`, with every order of magnitude about as likely.
  int32_t Skewed(size_t count) { return Below(std::min(count, size_t{2} << Below(std::bit_width(count)))); }
  template <typename List>
  auto Among(const List& list) {
    return list[Below(list.size())];
  }

 private:
  std::linear_congruential_engine<uint64_t, 6364136223846793005U, 1442695040888963407U, 0> engine_;
};

}  // namespace berth::solver
