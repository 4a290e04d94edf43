#include "core/views/names.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace berth::views {
namespace {

size_t DigitsFrom(absl::string_view text, size_t from) {
  return std::find_if_not(text.begin() + from, text.end(), absl::ascii_isdigit) - (text.begin() + from);
}

}  // namespace

std::strong_ordering CompareNames(absl::string_view left, absl::string_view right) {
  const size_t same = std::ranges::mismatch(left, right).in1 - left.begin();
  const size_t left_digits = DigitsFrom(left, same);
  const size_t right_digits = DigitsFrom(right, same);
  const bool in_number = (left_digits > 0 && right_digits > 0) || (same > 0 && absl::ascii_isdigit(left[same - 1]));
  if (in_number && left_digits != right_digits) return left_digits <=> right_digits;
  return left.substr(same).compare(right.substr(same)) <=> 0;
}

bool Mentions(absl::string_view name, absl::string_view part) {
  return part.empty() || !std::ranges::search(name, part, {}, absl::ascii_tolower, absl::ascii_tolower).empty();
}

bool IsWithin(absl::string_view queue, absl::string_view ancestor) {
  return ancestor.empty() || (absl::StartsWithIgnoreCase(queue, ancestor) &&
                              (queue.size() == ancestor.size() || queue[ancestor.size()] == '.'));
}

}  // namespace berth::views
