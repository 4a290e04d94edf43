#include "common/quantity.h"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace berth {
namespace {

constexpr size_t kMaxLength = 64;
constexpr int64_t kBillion = 1'000'000'000;
constexpr int64_t kLargestAmount = std::numeric_limits<int64_t>::max();
constexpr __int128 kLargestBillionths = static_cast<__int128>(kLargestAmount) * kBillion;

struct Suffix {
  absl::string_view text;
  int power_of_ten = 0;
  int power_of_1024 = 0;
};

// Largest first within each family, for FormatAmount.
constexpr std::array<Suffix, 16> kSuffixes = {{
    {"Ei", 0, 6},
    {"Pi", 0, 5},
    {"Ti", 0, 4},
    {"Gi", 0, 3},
    {"Mi", 0, 2},
    {"Ki", 0, 1},
    {"E", 18},
    {"P", 15},
    {"T", 12},
    {"G", 9},
    {"M", 6},
    {"k", 3},
    {"", 0},
    {"m", -3},
    {"u", -6},
    {"n", -9},
}};

std::optional<Suffix> ReadSuffix(absl::string_view text) {
  for (const Suffix& suffix : kSuffixes) {
    if (suffix.text == text) return suffix;
  }
  int exponent = 0;
  const bool is_exponent = absl::ConsumePrefix(&text, "e") || absl::ConsumePrefix(&text, "E");
  if (!is_exponent || text != absl::StripAsciiWhitespace(text) || !absl::SimpleAtoi(text, &exponent)) return {};
  // Beyond this, every number of kMaxLength digits overflows or rounds to one billionth anyway.
  return Suffix{.power_of_ten = std::clamp(exponent, -200, 200)};
}

absl::string_view ConsumeDigits(absl::string_view& text) {
  const absl::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

// Works on the digits, since a long fraction times 2^60 fits no integer type.
void MultiplyBy1024(std::string& digits) {
  int carry = 0;
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
    carry += (*digit - '0') * 1024;
    *digit = static_cast<char>('0' + (carry % 10));
    carry /= 10;
  }
  if (carry > 0) digits.insert(0, std::to_string(carry));
}

// digits * 10^power, rounded up, or nothing if that passes kLargestBillionths.
std::optional<__int128> Scale(absl::string_view digits, int power) {
  const int whole_digits = static_cast<int>(digits.size()) + power;
  __int128 value = 0;
  for (size_t i = 0; static_cast<int>(i) < whole_digits; ++i) {
    value = (value * 10) + (i < digits.size() ? digits[i] - '0' : 0);
    if (value > kLargestBillionths) return {};
  }
  if (digits.find_first_not_of('0', std::max(whole_digits, 0)) != absl::string_view::npos) ++value;
  if (value > kLargestBillionths) return {};
  return value;
}

std::string Describe(absl::string_view text, absl::string_view problem) {
  return absl::StrCat("quantity \"", absl::CHexEscape(text.substr(0, kMaxLength)), "\" ", problem);
}

int64_t BillionthsPer(Unit unit) { return unit == Unit::kWhole ? kBillion : kBillion / 1000; }

absl::StatusOr<int64_t> Narrow(__int128 amount, Unit unit) {
  if (amount <= kLargestAmount) return static_cast<int64_t>(amount);
  return absl::OutOfRangeError(
      absl::StrCat("quantity is too large: the most is ", kLargestAmount, unit == Unit::kWhole ? "" : "m"));
}

bool IsMeasuredInBytes(absl::string_view resource) {
  return absl::EndsWith(resource, "memory") || absl::EndsWith(resource, "storage") ||
         absl::StartsWith(resource, "hugepages-");
}

}  // namespace

Unit UnitOf(absl::string_view resource) { return resource == "cpu" ? Unit::kThousandths : Unit::kWhole; }

absl::StatusOr<Quantity> Quantity::Parse(absl::string_view text) {
  if (text.size() > kMaxLength) {
    return absl::InvalidArgumentError(Describe(text, absl::StrCat("is longer than ", kMaxLength, " characters")));
  }
  absl::string_view rest = text;
  const bool negative = absl::ConsumePrefix(&rest, "-");
  if (!negative) absl::ConsumePrefix(&rest, "+");
  const absl::string_view whole = ConsumeDigits(rest);
  const absl::string_view fraction = absl::ConsumePrefix(&rest, ".") ? ConsumeDigits(rest) : "";
  std::string digits = absl::StrCat(whole, fraction);
  const std::optional<Suffix> suffix = ReadSuffix(rest);
  if (digits.empty() || !suffix) {
    return absl::InvalidArgumentError(Describe(text, "is not a number with a suffix such as m, k, M, G, Ki, Mi or Gi"));
  }
  for (int i = 0; i < suffix->power_of_1024; ++i) MultiplyBy1024(digits);
  const std::optional<__int128> value = Scale(digits, 9 + suffix->power_of_ten - static_cast<int>(fraction.size()));
  if (negative && value != 0) return absl::InvalidArgumentError(Describe(text, "is negative"));
  if (!value) return absl::OutOfRangeError(Describe(text, absl::StrCat("is too large: the most is ", kLargestAmount)));
  return Quantity(*value);
}

absl::StatusOr<int64_t> Quantity::RoundUp(Unit unit) const {
  return Narrow((billionths_ + BillionthsPer(unit) - 1) / BillionthsPer(unit), unit);
}

absl::StatusOr<int64_t> Quantity::RoundDown(Unit unit) const { return Narrow(billionths_ / BillionthsPer(unit), unit); }

Quantity& Quantity::operator+=(Quantity other) {
  billionths_ = std::min(billionths_ + other.billionths_, 2 * kLargestBillionths);
  return *this;
}

std::string FormatAmount(absl::string_view resource, int64_t amount) {
  if (UnitOf(resource) == Unit::kThousandths) {
    return amount % 1000 == 0 ? absl::StrCat(amount / 1000) : absl::StrCat(amount, "m");
  }
  std::string shortest = absl::StrCat(amount);
  if (amount == 0 || !IsMeasuredInBytes(resource)) return shortest;
  for (const Suffix& suffix : kSuffixes) {
    if (suffix.text.empty()) break;
    int64_t size = int64_t{1} << (10 * suffix.power_of_1024);
    for (int i = 0; i < suffix.power_of_ten; ++i) size *= 10;
    if (amount % size != 0) continue;
    std::string text = absl::StrCat(amount / size, suffix.text);
    if (text.size() < shortest.size()) shortest = std::move(text);
  }
  return shortest;
}

}  // namespace berth
