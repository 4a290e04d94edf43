#include "k8shim/swm/names.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "common/utf8.h"
#include "k8shim/conditions/cause.h"

namespace berth::k8shim::swm {
namespace {

constexpr size_t kLongestLabel = 63;
constexpr size_t kLongestSubdomain = 253;
constexpr size_t kHashDigits = 8;
constexpr size_t kLongestQuote = 100;

bool FitsDnsLabel(char c) { return absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '-'; }

bool IsDnsPart(absl::string_view text) {
  return !text.empty() && text.front() != '-' && text.back() != '-' && std::ranges::all_of(text, FitsDnsLabel);
}

}  // namespace

std::string Digest(const std::string& text, size_t digits) {
  const std::string all = absl::StrCat(absl::Hex(StableHash(text), absl::kZeroPad16));
  // The last bytes of the text stir the low digits most.
  return all.substr(all.size() - digits);
}

bool IsObjectName(absl::string_view text) {
  const std::vector<absl::string_view> parts = absl::StrSplit(text, '.');
  return text.size() <= kLongestSubdomain && std::ranges::all_of(parts, IsDnsPart);
}

bool IsLabelValue(absl::string_view text) {
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.'; };
  return !text.empty() && text.size() <= kLongestLabel && absl::ascii_isalnum(text.front()) &&
         absl::ascii_isalnum(text.back()) && std::ranges::all_of(text, allowed);
}

std::string ToName(const std::string& text) {
  if (IsDnsPart(text) && text.size() <= kLongestLabel && absl::ascii_islower(text.front())) return text;
  std::string name = absl::AsciiStrToLower(text);
  std::ranges::replace_if(name, std::not_fn(FitsDnsLabel), '-');
  if (name.empty() || !absl::ascii_islower(name.front())) name = absl::StrCat("x", name);
  return absl::StrCat(name.substr(0, kLongestLabel - kHashDigits - 1), "-", Digest(text, kHashDigits));
}

std::string ToLabelValue(const std::string& text) { return IsLabelValue(text) ? text : ToName(text); }

std::string Quoted(absl::string_view text) {
  if (text.size() <= kLongestQuote) return absl::StrCat("\"", text, "\"");
  return absl::StrCat("\"", CutUtf8(text, kLongestQuote), "...\"");
}

}  // namespace berth::k8shim::swm
