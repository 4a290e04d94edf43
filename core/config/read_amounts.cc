#include "core/config/read_amounts.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/quantity.h"

namespace berth {
namespace {

// Below this, part of a unit is a mistake, such as half a GPU. Above, it is what "0.1Gi" leaves over.
constexpr int64_t kSmallestRounded = 1000;

// "5 M" is "5M".
std::string WithoutSpaceBeforeSuffix(absl::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  const size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
  const absl::string_view suffix = absl::StripLeadingAsciiWhitespace(text.substr(end));
  if (suffix.empty() || !absl::ascii_isalpha(suffix[0])) return std::string(text);
  return absl::StrCat(text.substr(0, end), suffix);
}

int64_t ReadAmount(const Field& field, absl::string_view resource) {
  if (!field.present()) {
    field.Fail("needs a quantity, after a colon and a space");
    return 0;
  }
  const std::string text = WithoutSpaceBeforeSuffix(field.text());
  const Unit unit = UnitOf(resource);
  const absl::StatusOr<Quantity> quantity = Quantity::Parse(text);
  const absl::StatusOr<int64_t> amount = quantity.ok() ? quantity->RoundUp(unit) : quantity.status();
  if (!amount.ok()) {
    field.Fail(amount.status().message());
    return 0;
  }
  if (unit == Unit::kWhole && absl::StrContains("mun", text.back())) {
    field.Fail(absl::StrCat(Quoted(text), " is in parts of a unit, which only vcore has; millions are M or Mi"));
  } else if (unit == Unit::kWhole && *amount < kSmallestRounded && *quantity->RoundDown(unit) != *amount) {
    field.Fail(absl::StrCat(Quoted(text), " is not a whole number, and only vcore can be divided"));
  }
  return *amount;
}

template <typename Value, typename Read>
std::vector<std::pair<std::string, Value>> ReadByResource(const Field& field, Read read) {
  std::vector<std::pair<std::string, Value>> values;
  const std::vector<Field> items = field.Items();
  if (items.size() > kMaxResourcesPerMap) {
    field.Fail(absl::StrCat("more than ", kMaxResourcesPerMap, " resources"));
    return values;
  }
  for (const Field& item : items) {
    const absl::string_view resource = item.key() == "vcore" ? "cpu" : item.key();
    if (resource.empty()) item.Fail("a resource needs a name");
    const Value value = read(item, resource);
    if (item.key() == "cpu" && field["vcore"].present()) {
      item.Warn("ignored, because vcore is the same resource and is also set");
      continue;
    }
    const auto meant = absl::EqualsIgnoreCase(item.key(), "cpu") || item.key() == "cpus"
                           ? "cpu"
                           : Nearest(item.key(), {"vcore", "memory", "ephemeral-storage", "nvidia.com/gpu"});
    if (meant && *meant != item.key()) {
      item.Warn(absl::StrCat("counted as a resource of its own; did you mean \"", *meant, "\"?"));
    }
    values.emplace_back(resource, value);
  }
  std::ranges::sort(values);
  return values;
}

}  // namespace

NamedAmounts ReadAmounts(const Field& field) { return ReadByResource<int64_t>(field, ReadAmount); }

std::vector<std::pair<std::string, double>> ReadWeights(const Field& field) {
  return ReadByResource<double>(field, [](const Field& item, absl::string_view) { return item.Weight(); });
}

bool IsAllZero(const NamedAmounts& amounts) {
  return std::ranges::all_of(amounts, [](const auto& amount) { return amount.second == 0; });
}

std::optional<int64_t> AmountOf(const NamedAmounts& amounts, absl::string_view resource) {
  const auto found =
      std::partition_point(amounts.begin(), amounts.end(), [&](const auto& amount) { return amount.first < resource; });
  if (found == amounts.end() || found->first != resource) return {};
  return found->second;
}

std::optional<std::string> FirstExcess(const NamedAmounts& amounts, const NamedAmounts& bound) {
  for (const auto& [resource, most] : bound) {
    if (const std::optional<int64_t> amount = AmountOf(amounts, resource); amount && *amount > most) {
      return absl::StrCat(resource == "cpu" ? "vcore" : Excerpt(resource), " ", FormatAmount(resource, *amount),
                          " is above ", FormatAmount(resource, most));
    }
  }
  return {};
}

}  // namespace berth
