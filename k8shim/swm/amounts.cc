#include "k8shim/swm/amounts.h"

#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/time.h"
#include "common/quantity.h"
#include "k8shim/swm/names.h"

namespace berth::k8shim::swm {
namespace {

std::string TextOf(Json value) { return std::string(absl::StripAsciiWhitespace(value.Literal())); }

std::nullopt_t Refuse(absl::string_view key, absl::string_view text, absl::string_view want, std::string& problem) {
  if (problem.empty()) problem = absl::StrCat(key, " is ", Quoted(text), ", but must be ", want);
  return std::nullopt;
}

// A Quantity has no product, and rounds to thousandths at best.
absl::StatusOr<int64_t> InBillionths(Quantity amount) {
  for (int digit = 0; digit < 6; ++digit) {
    const Quantity twice = amount + amount;
    amount = twice + twice + twice + twice + twice;
  }
  return amount.RoundUp(Unit::kThousandths);
}

}  // namespace

std::optional<int64_t> ReadAmount(Json object, absl::string_view key, std::string& problem) {
  const std::string text = TextOf(object[key]);
  if (text.empty()) return std::nullopt;
  if (const absl::StatusOr<Quantity> amount = Quantity::Parse(text); amount.ok()) {
    if (const absl::StatusOr<int64_t> whole = amount->RoundUp(Unit::kWhole); whole.ok()) return *whole;
  }
  return Refuse(key, text, "a quantity from 0 to 9E with no unit, such as 500M or 2.5e6", problem);
}

std::optional<int64_t> ReadNanoseconds(Json object, absl::string_view key, std::string& problem) {
  const std::string text = TextOf(object[key]);
  if (text.empty()) return std::nullopt;
  absl::Duration time;
  if (const absl::StatusOr<Quantity> seconds = Quantity::Parse(text); seconds.ok()) {
    if (const absl::StatusOr<int64_t> nanoseconds = InBillionths(*seconds); nanoseconds.ok()) return *nanoseconds;
  } else if (absl::ParseDuration(absl::StrReplaceAll(text, {{"\u00b5", "u"}, {"\u03bc", "u"}}), &time) &&
             time >= absl::ZeroDuration() && time < absl::Nanoseconds(std::numeric_limits<int64_t>::max())) {
    return absl::ToInt64Nanoseconds(absl::Ceil(time, absl::Nanoseconds(1)));
  }
  return Refuse(key, text, "from 0 to 290 years, in seconds such as 0.004 or as a duration such as 4ms", problem);
}

}  // namespace berth::k8shim::swm
