#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace berth {

// How a resource is counted once it is an integer.
enum class Unit : uint8_t { kWhole, kThousandths };

// Thousandths for "cpu", whole units for every other resource.
Unit UnitOf(absl::string_view resource);

// An exact, non-negative amount, to a billionth. Sums never wrap: one that is too large fails when it is rounded.
class Quantity {
 public:
  Quantity() = default;

  // Reads a decimal number with an optional suffix (n u m k M G T P E, Ki to Ei) or exponent: "250m", "1.5Gi", "1e3".
  // InvalidArgument if the text is malformed or negative, OutOfRange above 2^63 - 1. Errors quote the text.
  static absl::StatusOr<Quantity> Parse(absl::string_view text);

  // OutOfRange if the result does not fit.
  [[nodiscard]] absl::StatusOr<int64_t> RoundUp(Unit unit) const;
  [[nodiscard]] absl::StatusOr<int64_t> RoundDown(Unit unit) const;

  Quantity& operator+=(Quantity other);
  friend Quantity operator+(Quantity left, Quantity right) { return left += right; }
  friend std::strong_ordering operator<=>(Quantity, Quantity) = default;

 private:
  explicit Quantity(__int128 billionths) : billionths_(billionths) {}

  __int128 billionths_ = 0;
};

// The shortest exact text for an amount of a resource, which Parse reads back: "1500m", "4", "12Gi".
// Only resources that are measured in bytes get suffixes such as Gi.
std::string FormatAmount(absl::string_view resource, int64_t amount);

}  // namespace berth
