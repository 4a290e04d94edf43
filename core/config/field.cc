#include "core/config/field.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

namespace berth {
namespace {

constexpr size_t kMaxWarnings = 100;
constexpr size_t kLongestWord = 64;

std::string LettersOf(absl::string_view word) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(word), {{"_", ""}, {"-", ""}, {".", ""}, {" ", ""}});
}

// Insertions, deletions, replacements and swaps of neighbours.
size_t EditDistance(absl::string_view from, absl::string_view to) {
  const size_t width = to.size() + 1;
  std::vector<size_t> cost((from.size() + 1) * width);
  for (size_t i = 0; i <= from.size(); ++i) {
    for (size_t j = 0; j <= to.size(); ++j) {
      const size_t at = (i * width) + j;
      if (i == 0 || j == 0) {
        cost[at] = i + j;
        continue;
      }
      const size_t replace = cost[at - width - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      cost[at] = std::min({cost[at - width] + 1, cost[at - 1] + 1, replace});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        cost[at] = std::min(cost[at], cost[at - (2 * width) - 2] + 1);
      }
    }
  }
  return cost.back();
}

}  // namespace

Field Field::Child(const YamlNode::Entry& entry, size_t index) const {
  Field child(entry.value, *findings_);
  if (entry.key != nullptr) {
    child.line_ = entry.key->line;
    child.key_ = entry.key->text;
    child.path_ = absl::StrCat(path_, path_.empty() ? "" : ".", Excerpt(child.key_));
    return child;
  }
  child.line_ = entry.value->line;
  const YamlNode* name = entry.value->Find("name");
  const bool named = name != nullptr && !name->text.empty();
  child.path_ = absl::StrCat(path_, "[", named ? Excerpt(name->text) : absl::StrCat(index), "]");
  return child;
}

Field Field::operator[](absl::string_view key) const {
  if (kind() == YamlNode::Kind::kMap) {
    for (const YamlNode::Entry& entry : node_->entries) {
      if (entry.key->text == key) return Child(entry, 0);
    }
  }
  Field absent(nullptr, *findings_);
  absent.line_ = line_;
  absent.path_ = absl::StrCat(path_, path_.empty() ? "" : ".", key);
  return absent;
}

std::vector<Field> Field::Items() const {
  std::vector<Field> items;
  if (node_ == nullptr) return items;
  items.reserve(node_->entries.size());
  for (const YamlNode::Entry& entry : node_->entries) items.push_back(Child(entry, items.size()));
  return items;
}

bool Field::Flag(bool otherwise) const {
  if (!present()) return otherwise;
  for (const absl::string_view word : {"true", "yes", "on", "y"}) {
    if (absl::EqualsIgnoreCase(text(), word)) return true;
  }
  for (const absl::string_view word : {"false", "no", "off", "n"}) {
    if (absl::EqualsIgnoreCase(text(), word)) return false;
  }
  Fail(absl::StrCat(Quoted(text()), " is neither true nor false"));
  return otherwise;
}

uint64_t Field::Count() const {
  if (!present()) return 0;
  const std::string digits = absl::StrReplaceAll(absl::StripSuffix(text(), ".0"), {{"_", ""}});
  if (int64_t count = 0; absl::SimpleAtoi(digits, &count) && count >= 0) return count;
  Fail(absl::StrCat(Quoted(text()), " is not a whole number from 0 to 2^63 - 1"));
  return 0;
}

double Field::Weight() const {
  if (double weight = 0; absl::SimpleAtod(text(), &weight) && std::isfinite(weight) && weight >= 0) return weight;
  Fail(absl::StrCat(Quoted(text()), " is not a number of 0 or more"));
  return 0;
}

std::string Field::Describe(absl::string_view cause) const {
  return absl::StrCat("line ", line_, ": ", path_, path_.empty() ? "" : ": ", cause);
}

void Field::Fail(absl::string_view cause) const {
  if (!failed()) findings_->error = absl::InvalidArgumentError(Describe(cause));
}

void Field::Warn(absl::string_view cause) const {
  std::vector<std::string>& warnings = findings_->warnings;
  if (warnings.size() < kMaxWarnings) {
    warnings.push_back(Describe(cause));
  } else if (warnings.size() == kMaxWarnings) {
    warnings.push_back(absl::StrCat("only the first ", kMaxWarnings, " warnings are shown"));
  }
}

std::optional<absl::string_view> Nearest(absl::string_view word, const std::vector<absl::string_view>& known) {
  if (word.size() > kLongestWord) return {};
  const std::string letters = LettersOf(word);
  std::optional<absl::string_view> nearest;
  size_t bound = std::min<size_t>(1 + (letters.size() / 6), 3) + 1;
  for (const absl::string_view candidate : known) {
    const std::string other = LettersOf(candidate);
    if (std::max(other.size(), letters.size()) - std::min(other.size(), letters.size()) >= bound) continue;
    if (const size_t distance = EditDistance(letters, other); distance < bound) {
      bound = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

std::string Suggestion(absl::string_view word, const std::vector<absl::string_view>& known) {
  std::optional<absl::string_view> meant = Nearest(word, known);
  for (const absl::string_view candidate : known) {
    // "maximum" for "max", "maxapps" for "maxapplications".
    const size_t shared = std::min<size_t>(candidate.size(), 5);
    if (!meant && absl::StartsWithIgnoreCase(word, candidate.substr(0, shared))) meant = candidate;
  }
  if (meant) return absl::StrCat("; did you mean \"", *meant, "\"?");
  return absl::StrCat("; expected one of: ", absl::StrJoin(known, ", "));
}

}  // namespace berth
