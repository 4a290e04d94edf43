#include "core/rpc/item_reader.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "common/quantity.h"
#include "common/utf8.h"

namespace berth {
namespace {

bool IsZero(const NamedAmounts::value_type& amount) { return amount.second == 0; }

}  // namespace

std::string Shorten(absl::string_view text) { return std::string(CutUtf8(text, kMaxTextBytes)); }

bool ItemReader::Require(bool holds, absl::string_view field, absl::string_view problem) {
  if (!holds && ok()) problem_ = absl::StrCat(field, ": ", problem);
  return holds;
}

bool ItemReader::AtMost(absl::string_view field, size_t count, size_t limit, absl::string_view unit) {
  return count <= limit || Require(false, field, absl::StrCat(count, " ", unit, " is over the limit of ", limit));
}

bool ItemReader::CountParts(absl::string_view field, size_t more) {
  return AtMost(field, constraint_parts_ += more, kMaxConstraintParts, "terms, requirements and values");
}

std::string ItemReader::Text(absl::string_view field, const std::string& text) {
  AtMost(field, text.size(), kMaxTextBytes, "bytes");
  return text;
}

std::string ItemReader::Path(absl::string_view field, const std::string& text) {
  AtMost(field, text.size(), kMaxPathBytes, "bytes");
  return text;
}

std::string ItemReader::Name(absl::string_view field, const std::string& text) {
  Require(!text.empty(), field, "must not be empty");
  return Text(field, text);
}

Labels ItemReader::ReadLabels(absl::string_view field, const TextMap& labels) {
  if (labels.empty() || !AtMost(field, labels.size(), kMaxEntries, "entries")) return {};
  absl::InlinedVector<Labels::Label, 16> list;
  for (const auto& [key, value] : labels) {
    AtMost(field, std::max(key.size(), value.size()), kMaxTextBytes, "bytes");
    list.emplace_back(key, value);
  }
  return Labels(absl::MakeSpan(list));
}

NamedAmounts ItemReader::ReadAmounts(absl::string_view field, const TextMap& quantities, Rounding rounding) {
  NamedAmounts amounts;
  if (!AtMost(field, quantities.size(), kMaxResources, "resources")) return amounts;
  for (const auto& [name, text] : quantities) amounts.emplace_back(Name(field, name), 0);
  if (!ok()) return amounts;
  // Sorted first, so that the problem reported does not depend on the map's order.
  std::ranges::sort(amounts);
  for (auto& [name, value] : amounts) {
    const absl::StatusOr<Quantity> quantity = Quantity::Parse(quantities.at(name));
    absl::StatusOr<int64_t> rounded = 0;
    if (quantity.ok())
      rounded = rounding == Rounding::kUp ? quantity->RoundUp(UnitOf(name)) : quantity->RoundDown(UnitOf(name));
    const absl::Status& status = quantity.ok() ? rounded.status() : quantity.status();
    if (!status.ok()) Require(false, absl::StrCat(field, "[", name, "]"), status.message());
    value = rounded.value_or(0);
  }
  return amounts;
}

// As in the configuration, a zero forbids its resource unless all are zero, which means that nothing is set.
NamedAmounts ItemReader::ReadQuota(absl::string_view field, const TextMap& quantities) {
  NamedAmounts amounts = ReadAmounts(field, quantities, Rounding::kDown);
  return std::ranges::all_of(amounts, IsZero) ? NamedAmounts{} : amounts;
}

std::optional<TaintEffect> ItemReader::ReadEffect(absl::string_view field, v1::Taint::Effect effect) {
  switch (effect) {
    case v1::Taint::EFFECT_UNSPECIFIED:
      return std::nullopt;
    case v1::Taint::NO_SCHEDULE:
      return TaintEffect::kNoSchedule;
    case v1::Taint::NO_EXECUTE:
      return TaintEffect::kNoExecute;
    case v1::Taint::PREFER_NO_SCHEDULE:
      return TaintEffect::kPreferNoSchedule;
    default:
      Require(false, field, absl::StrCat("unknown effect ", effect));
      return std::nullopt;
  }
}

NodeSpec ItemReader::ReadNode(const v1::Node& node) {
  NodeSpec spec{.name = Name("name", node.name()),
                .capacity = ReadAmounts("capacity", node.capacity(), Rounding::kDown),
                .labels = ReadLabels("labels", node.labels()),
                .cordoned = node.cordoned()};
  std::erase_if(spec.capacity, IsZero);
  spec.tokens = ReadTokens(node.tokens());
  SortTokens(spec.tokens);
  if (!AtMost("token_limits", node.token_limits().size(), kMaxEntries, "entries")) return spec;
  for (const auto& [pool, limit] : node.token_limits())
    spec.token_limits.emplace_back(Name("token_limits", pool), limit);
  std::ranges::sort(spec.token_limits);
  if (!AtMost("taints", node.taints_size(), kMaxEntries, "entries")) return spec;
  for (const v1::Taint& taint : node.taints()) {
    spec.taints.push_back({Name("taints.key", taint.key()), Text("taints.value", taint.value()),
                           ReadEffect("taints.effect", taint.effect()).value_or(TaintEffect::kNoSchedule)});
  }
  return spec;
}

ApplicationSpec ItemReader::ReadApplication(const v1::Application& application) {
  ApplicationSpec spec{.id = Name("id", application.id()),
                       .scope = Scope(application.namespace_()),
                       .create_time = application.create_time(),
                       .queue = Path("queue", application.queue()),
                       .tags = ReadLabels("tags", application.tags()),
                       .recorded_queue = Path("recorded_queue", application.recorded_queue())};
  if (!application.user().empty()) spec.user = Text("user", application.user());
  if (!AtMost("groups", application.groups_size(), kMaxEntries, "entries")) return spec;
  for (const std::string& group : application.groups()) spec.groups.push_back(Text("groups", group));
  if (application.has_queue_quota()) {
    const v1::QueueQuota& quota = application.queue_quota();
    spec.queue_quota = {ReadQuota("queue_quota.max", quota.max()),
                        ReadQuota("queue_quota.guaranteed", quota.guaranteed()), quota.max_applications()};
  }
  return spec;
}

BudgetSpec ItemReader::ReadBudget(const v1::Budget& budget) {
  return {Name("id", budget.id()), Scope(budget.namespace_()), ReadRequirements("selector", budget.selector()),
          budget.allowed()};
}

std::vector<Requirement> ItemReader::ReadRequirements(
    absl::string_view field, const google::protobuf::RepeatedPtrField<v1::Requirement>& requirements) {
  static_assert(static_cast<int>(Operator::kLessThan) == v1::Requirement::LESS_THAN);
  std::vector<Requirement> read;
  for (const v1::Requirement& requirement : requirements) {
    if (!CountParts(field, 1 + requirement.values_size())) break;
    if (!v1::Requirement::Operator_IsValid(requirement.operator_())) {
      Require(false, field, absl::StrCat("unknown operator ", requirement.operator_()));
      break;
    }
    std::vector<std::string> values;
    for (const std::string& value : requirement.values()) values.push_back(Text(field, value));
    std::ranges::sort(values);
    read.push_back({Text(field, requirement.key()), static_cast<Operator>(requirement.operator_()), std::move(values)});
  }
  return read;
}

std::vector<TokenSpec> ItemReader::ReadTokens(const google::protobuf::RepeatedPtrField<v1::Token>& tokens) {
  static_assert(static_cast<int>(TokenSpec::Use::kExclusive) == v1::Token::EXCLUSIVE);
  std::vector<TokenSpec> read;
  if (!AtMost("tokens", tokens.size(), kMaxEntries, "entries")) return read;
  for (const v1::Token& token : tokens) {
    if (!v1::Token::Use_IsValid(token.use())) {
      Require(false, "tokens.use", absl::StrCat("unknown use ", token.use()));
      break;
    }
    read.push_back({.pool = Text("tokens.pool", token.pool()),
                    .name = Name("tokens.name", token.name()),
                    .use = static_cast<TokenSpec::Use>(token.use())});
  }
  return read;
}

}  // namespace berth
