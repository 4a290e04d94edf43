#include "core/views/parameters.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace berth::views {
namespace {

std::optional<size_t> Find(Parameters::Words words, absl::string_view wanted) {
  for (size_t i = 0; i < words.size(); ++i) {
    if (absl::EqualsIgnoreCase(words[i], wanted)) return i;
  }
  return std::nullopt;
}

}  // namespace

std::string Parameters::Text(const std::string& name, absl::string_view otherwise) {
  read_.insert(name);
  absl::string_view found;
  for (const auto& [key, value] : query_) {
    if (key != name || value.empty()) continue;
    if (!found.empty()) Refuse(name, "given once");
    found = value;
  }
  return std::string(found.empty() ? otherwise : found);
}

std::string Parameters::Required(const std::string& name) {
  std::string text = Text(name);
  if (text.empty()) Refuse(name, "given");
  return text;
}

std::optional<uint64_t> Parameters::Number(const std::string& name, uint64_t most) {
  const std::string text = Text(name);
  if (uint64_t number = 0; absl::SimpleAtoi(text, &number) && number <= most) return number;
  if (!text.empty()) Refuse(name, absl::StrCat("a whole number from 0 to ", most));
  return std::nullopt;
}

std::optional<size_t> Parameters::Choice(const std::string& name, Words words) {
  const std::string text = Text(name);
  const std::optional<size_t> found = Find(words, text);
  if (!found && !text.empty()) Refuse(name, "one of " + absl::StrJoin(words, ", "));
  return found;
}

uint32_t Parameters::Choices(const std::string& name, Words words) {
  const std::string text = Text(name);
  if (text.empty()) return UINT32_MAX;
  uint32_t chosen = 0;
  for (const absl::string_view word : absl::StrSplit(text, ',')) {
    if (const std::optional<size_t> found = Find(words, word)) {
      chosen |= 1U << *found;
    } else {
      Refuse(name, "one or more of " + absl::StrJoin(words, ", "));
    }
  }
  return chosen;
}

void Parameters::Refuse(const std::string& name, absl::string_view wanted) {
  if (problem_.empty()) problem_ = absl::StrCat("Parameter ", name, " must be ", wanted);
}

std::string Parameters::Problem() const {
  for (const auto& [name, value] : query_) {
    if (value.empty() || read_.contains(name)) continue;
    return absl::StrCat("Parameter ", name, " is unknown: this view takes ",
                        read_.empty() ? "none" : absl::StrJoin(read_, ", "));
  }
  return problem_;
}

}  // namespace berth::views
