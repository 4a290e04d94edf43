#include "cli/arguments.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace berth::cli {
namespace {

// Insertions, removals, replacements and swaps of neighbours.
size_t CountEdits(absl::string_view from, absl::string_view to) {
  std::vector<std::vector<size_t>> edits(from.size() + 1, std::vector<size_t>(to.size() + 1));
  std::iota(edits[0].begin(), edits[0].end(), size_t{0});
  for (size_t i = 1; i <= from.size(); ++i) {
    edits[i][0] = i;
    for (size_t j = 1; j <= to.size(); ++j) {
      const size_t replaced = edits[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      edits[i][j] = std::min({edits[i - 1][j] + 1, edits[i][j - 1] + 1, replaced});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
        edits[i][j] = std::min(edits[i][j], edits[i - 2][j - 2] + 1);
    }
  }
  return edits.back().back();
}

absl::Status Unknown(absl::string_view typed, absl::string_view name, const std::vector<Flag>& flags) {
  std::vector<absl::string_view> names;
  for (const Flag& flag : flags) names.push_back(flag.name);
  const std::optional<absl::string_view> meant = Nearest(name, names);
  return absl::InvalidArgumentError(
      absl::StrCat("unknown flag ", typed, meant ? absl::StrCat("; did you mean --", *meant, "?") : ""));
}

class Parser {
 public:
  using Values = std::vector<std::pair<std::string, std::string>>;

  Parser(const std::vector<std::string>& words, const std::vector<Flag>& flags, Values& values)
      : words_(words), flags_(flags), values_(values) {}

  const std::string* Next() { return next_ < words_.size() ? &words_[next_++] : nullptr; }

  absl::Status ReadLong(absl::string_view word) {
    const absl::string_view name = word.substr(0, word.find('='));
    const auto flag = std::ranges::find(flags_, name, &Flag::name);
    if (flag == flags_.end()) return Unknown(absl::StrCat("--", name), name, flags_);
    return Store(*flag, name == word ? std::nullopt : std::optional(word.substr(name.size() + 1)));
  }

  absl::Status ReadLetters(absl::string_view word) {
    for (absl::string_view rest = word; !rest.empty();) {
      const auto flag = std::ranges::find(flags_, rest.front(), &Flag::letter);
      if (flag == flags_.end()) return Unknown(absl::StrCat("-", word), word.substr(0, word.find('=')), flags_);
      rest.remove_prefix(1);
      if (absl::ConsumePrefix(&rest, "=") || (!rest.empty() && !flag->value.empty())) return Store(*flag, rest);
      if (absl::Status stored = Store(*flag, std::nullopt); !stored.ok()) return stored;
    }
    return absl::OkStatus();
  }

 private:
  absl::Status Store(const Flag& flag, std::optional<absl::string_view> value) {
    if (flag.value.empty()) {
      bool on = true;
      if (value && !absl::SimpleAtob(*value, &on))
        return absl::InvalidArgumentError(
            absl::StrCat("--", flag.name, " must be true or false, not \"", *value, "\""));
      value = on ? "true" : "false";
    } else if (!value) {
      const std::string* word = Next();
      if (word == nullptr)
        return absl::InvalidArgumentError(absl::StrCat("--", flag.name, " needs a value: ", flag.value));
      value = *word;
    }
    values_.emplace_back(flag.name, *value);
    return absl::OkStatus();
  }

  const std::vector<std::string>& words_;
  const std::vector<Flag>& flags_;
  Values& values_;
  size_t next_ = 0;
};

}  // namespace

absl::StatusOr<Arguments> Arguments::Parse(const std::vector<std::string>& words, const std::vector<Flag>& flags) {
  Arguments arguments;
  Parser parser(words, flags, arguments.values_);
  bool only_operands = false;
  while (const std::string* next = parser.Next()) {
    const absl::string_view word = *next;
    absl::Status status;
    if (only_operands || word.size() < 2 || word.front() != '-') {
      arguments.operands_.emplace_back(word);
    } else if (word == "--") {
      only_operands = true;
    } else {
      status = word[1] == '-' ? parser.ReadLong(word.substr(2)) : parser.ReadLetters(word.substr(1));
    }
    if (!status.ok()) return status;
  }
  return arguments;
}

std::string Arguments::Text(absl::string_view name, absl::string_view otherwise) const {
  const std::vector<std::string> all = All(name);
  return all.empty() ? std::string(otherwise) : all.back();
}

std::vector<std::string> Arguments::All(absl::string_view name) const {
  std::vector<std::string> all;
  for (const auto& [flag, value] : values_) {
    if (flag == name) all.push_back(value);
  }
  return all;
}

absl::StatusOr<int64_t> Arguments::Count(absl::string_view name, int64_t otherwise) const {
  if (!Has(name)) return otherwise;
  if (int64_t count = 0; absl::SimpleAtoi(Text(name), &count) && count >= 0) return count;
  return absl::InvalidArgumentError(
      absl::StrCat("--", name, " must be a whole number from 0, not \"", Text(name), "\""));
}

absl::StatusOr<absl::Duration> Arguments::Duration(absl::string_view name, absl::Duration otherwise) const {
  if (!Has(name)) return otherwise;
  const std::string text = Text(name);
  absl::Duration duration;
  if (absl::ParseDuration(std::ranges::all_of(text, absl::ascii_isdigit) ? text + "s" : text, &duration) &&
      duration >= absl::ZeroDuration()) {
    return duration;
  }
  return absl::InvalidArgumentError(
      absl::StrCat("--", name, " must be a duration such as 30s or 1h15m, not \"", text, "\""));
}

std::optional<absl::string_view> Nearest(absl::string_view typed, const std::vector<absl::string_view>& choices) {
  constexpr size_t kLongest = 64;
  if (typed.size() < 2 || typed.size() > kLongest) return std::nullopt;
  const std::string lower = absl::AsciiStrToLower(typed);
  std::optional<absl::string_view> nearest;
  size_t fewest = typed.size() < 5 ? 2 : 3;
  for (const absl::string_view choice : choices) {
    const size_t edits = std::min(CountEdits(lower, choice), absl::StartsWith(choice, lower) ? 1 : kLongest);
    if (edits >= fewest) continue;
    fewest = edits;
    nearest = choice;
  }
  return nearest;
}

}  // namespace berth::cli
