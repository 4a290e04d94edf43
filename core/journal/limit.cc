#include "core/journal/limit.h"

#include "common/quantity.h"

namespace berth::journal {

bool AbslParseFlag(absl::string_view text, Limit* limit, std::string* error) {
  constexpr int64_t kLeast = 1 << 20;
  const absl::StatusOr<Quantity> quantity = Quantity::Parse(text);
  const int64_t bytes = quantity.ok() ? quantity->RoundDown(Unit::kWhole).value_or(0) : 0;
  if (bytes < kLeast) {
    *error = "expected a size of 1Mi or more, such as 512Mi or 2Gi";
    return false;
  }
  limit->bytes = bytes;
  return true;
}

std::string AbslUnparseFlag(Limit limit) { return FormatAmount("memory", static_cast<int64_t>(limit.bytes)); }

}  // namespace berth::journal
