#include "core/placement/node_selection.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace berth {
namespace {

std::optional<int64_t> ReadInteger(absl::string_view text) {
  int64_t number = 0;
  if (text != absl::StripAsciiWhitespace(text) || !absl::SimpleAtoi(text, &number)) return std::nullopt;
  return number;
}

bool Meets(const Requirement& requirement, std::optional<absl::string_view> value) {
  const std::vector<std::string>& values = requirement.values;
  const auto listed = [&] {
    return value && std::binary_search(values.begin(), values.end(), *value, std::less<absl::string_view>());
  };
  switch (requirement.op) {
    case Operator::kIn:
      return listed();
    case Operator::kNotIn:
      return !listed();
    case Operator::kExists:
      return value.has_value();
    case Operator::kDoesNotExist:
      return !value.has_value();
    case Operator::kGreaterThan:
    case Operator::kLessThan:
      break;
  }
  if (!value || values.size() != 1) return false;
  const std::optional<int64_t> actual = ReadInteger(*value);
  const std::optional<int64_t> bound = ReadInteger(values.front());
  return actual && bound && (requirement.op == Operator::kGreaterThan ? *actual > *bound : *actual < *bound);
}

bool MatchesAny(const std::vector<NodeTerm>& terms, const NodeSpec& node) {
  return std::ranges::any_of(terms, [&](const NodeTerm& term) { return Matches(term, node); });
}

}  // namespace

bool Matches(const NodeTerm& term, const NodeSpec& node) {
  if (term.labels.empty() && term.names.empty()) return false;
  return std::ranges::all_of(term.names, [&](const Requirement& name) { return Meets(name, node.name); }) &&
         MeetsAll(term.labels, node.labels);
}

bool MeetsAll(const std::vector<Requirement>& requirements, const Labels& labels) {
  return std::ranges::all_of(requirements, [&](const Requirement& each) { return Meets(each, labels.Find(each.key)); });
}

std::optional<Refusal> CheckNodeAffinity(const Constraints& constraints, const NodeSpec& node) {
  if (!constraints.node_affinity || MatchesAny(*constraints.node_affinity, node)) return std::nullopt;
  return Refusal{.rule = Rule::kNodeAffinity};
}

std::optional<Refusal> CheckNodeRequirements(const Constraints& constraints, const NodeSpec& node) {
  for (const auto& [subject, terms] : constraints.node_requirements) {
    if (!MatchesAny(terms, node)) return Refusal{.rule = Rule::kNodeRequirement, .subject = subject};
  }
  return std::nullopt;
}

std::optional<Refusal> CheckNodeSelector(const Constraints& constraints, const NodeSpec& node) {
  for (const auto& [key, value] : constraints.node_selector) {
    if (node.labels.Find(key) != value) {
      return Refusal{.rule = Rule::kNodeSelector, .subject = absl::StrCat(key, "=", value)};
    }
  }
  return std::nullopt;
}

std::optional<std::vector<std::string>> NamedNodes(const Constraints& constraints) {
  if (!constraints.node_affinity) return std::nullopt;
  std::vector<std::string> names;
  for (const NodeTerm& term : *constraints.node_affinity) {
    const auto list = std::ranges::find(term.names, Operator::kIn, &Requirement::op);
    if (list == term.names.end()) return std::nullopt;
    names.insert(names.end(), list->values.begin(), list->values.end());
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

}  // namespace berth
