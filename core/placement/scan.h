#pragma once

#include <cstdint>

namespace berth {

// Compares one block of 64 non-negative values with a positive `needed`: bit i says whether values[i] is enough.
// Uses the processor's vector instructions if it has them.
[[nodiscard]] uint64_t ScanBlock(const int64_t* values, int64_t needed);

// The same on any processor.
[[nodiscard]] uint64_t ScanBlockPortably(const int64_t* values, int64_t needed);

}  // namespace berth
