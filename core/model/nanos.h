#pragma once

#include <cstdint>
#include <limits>

namespace berth {

// Unix nanoseconds, or a span of them. The engine reads no clock: the time is one of its inputs.
using Nanos = int64_t;

inline constexpr Nanos kSecond = 1'000'000'000;
inline constexpr Nanos kNever = std::numeric_limits<Nanos>::max();

}  // namespace berth
