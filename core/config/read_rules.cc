#include "core/config/read_rules.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "core/config/name_filter.h"
#include "core/config/names.h"

namespace berth {
namespace {

using Kind = PlacementRule::Kind;

void ReadExpression(const Field& field, NameFilter& filter) {
  if (field.text().size() > kMaxExpressionLength) {
    return field.Fail(absl::StrCat("the expression is longer than ", kMaxExpressionLength, " characters"));
  }
  filter.expression = std::string(field.text());
  if (const absl::Status compiled = CompileExpression(filter); !compiled.ok()) {
    field.Fail(absl::StrCat(Quoted(field.text()), " is not a regular expression: ", Excerpt(compiled.message())));
  }
}

NameFilter ReadNameFilter(const Field& field, bool (*is_name)(absl::string_view)) {
  NameFilter filter;
  const std::vector<Field> items = field.Items();
  if (items.size() == 1 && items[0].text().find_first_of("^$*+?()[{}|") != absl::string_view::npos) {
    ReadExpression(items[0], filter);
    return filter;
  }
  for (const Field& item : items) {
    filter.names.emplace_back(item.text());
    if (is_name(item.text())) continue;
    if (items.size() == 1) {
      item.Fail(absl::StrCat(Quoted(item.text()), " is neither a name nor a regular expression"));
    } else {
      item.Warn(absl::StrCat(Quoted(item.text()), " is taken literally: an expression must be the list's only entry"));
    }
  }
  return filter;
}

Kind ReadKind(const Field& field) {
  const std::string name = absl::AsciiStrToLower(field.text());
  if (name == "user") return Kind::kUser;
  if (name == "tag") return Kind::kTag;
  if (name == "fixed") return Kind::kFixed;
  if (name != "provided") {
    field.Fail(
        absl::StrCat("unknown rule ", Quoted(field.text()), Suggestion(name, {"provided", "user", "tag", "fixed"})));
  }
  return Kind::kProvided;
}

void CheckValue(const Field& field, const PlacementRule& rule) {
  if (rule.kind == Kind::kProvided || rule.kind == Kind::kUser) {
    if (!rule.value.empty()) field.Warn("has no effect: only tag and fixed rules take a value");
    return;
  }
  if (rule.value.empty()) return field.Fail("tag and fixed rules need a value");
  if (rule.kind != Kind::kFixed) return;
  for (const absl::string_view step : absl::StrSplit(rule.value, '.')) {
    if (!IsQueueName(step)) return field.Fail(absl::StrCat(Quoted(step), " is not a queue name: ", kQueueNameRule));
  }
  if (IsAbsolutePath(rule.value) && rule.parent != nullptr) {
    field.Fail(absl::StrCat(Quoted(rule.value), " is a full path, so the rule cannot have a parent rule"));
  }
}

PlacementRule ReadRule(const Field& field, size_t& count) {
  if (++count > kMaxPlacementRules) field.Fail(absl::StrCat("more than ", kMaxPlacementRules, " placement rules"));
  if (field.failed()) return {};
  const Field filter = field["filter"];
  const std::string type = absl::AsciiStrToLower(filter["type"].text());
  if (!type.empty() && type != "allow" && type != "deny") {
    filter["type"].Fail(absl::StrCat("unknown filter type ", Quoted(type), Suggestion(type, {"allow", "deny"})));
  }
  PlacementRule rule{.kind = ReadKind(field["name"]),
                     .create = field["create"].Flag(),
                     .value = absl::AsciiStrToLower(field["value"].text()),
                     .deny = type == "deny",
                     .users = ReadNameFilter(filter["users"], IsUserName),
                     .groups = ReadNameFilter(filter["groups"], IsGroupName)};
  if (field["parent"].present()) rule.parent = std::make_shared<const PlacementRule>(ReadRule(field["parent"], count));
  CheckValue(field["value"], rule);
  return rule;
}

// The start of a rule's result that is the same for every application.
struct FixedPath {
  std::vector<absl::string_view> steps = {"root"};
  bool complete = true;
};

FixedPath FixedPathOf(const PlacementRule& rule) {
  FixedPath path = rule.parent == nullptr ? FixedPath{} : FixedPathOf(*rule.parent);
  if (rule.kind != Kind::kFixed) path.complete = false;
  if (!path.complete) return path;
  if (IsAbsolutePath(rule.value)) path.steps.clear();
  for (const absl::string_view step : absl::StrSplit(rule.value, '.')) path.steps.push_back(step);
  return path;
}

void CheckFixedPath(const Field& field, const PlacementRule& rule, const QueueConfig& root) {
  const FixedPath path = FixedPathOf(rule);
  const auto fail = [&](absl::string_view cause) {
    field.Fail(absl::StrCat("queue ", Quoted(absl::StrJoin(path.steps, ".")), " ", cause));
  };
  if (path.steps.size() + (path.complete ? 0 : 1) > kMaxQueueDepth) {
    return fail(absl::StrCat("makes more than ", kMaxQueueDepth, " levels of queues"));
  }
  const QueueConfig* queue = &root;
  for (size_t i = 1; i < path.steps.size(); ++i) {
    if (!queue->parent) return fail(absl::StrCat("would be below ", Quoted(queue->name), ", which is a leaf"));
    const auto child =
        std::ranges::find_if(queue->children, [&](const QueueConfig& other) { return other.name == path.steps[i]; });
    if (child == queue->children.end()) {
      if (!rule.create) fail("does not exist; add it, or give the rule \"create: true\"");
      return;
    }
    queue = &*child;
  }
  if (path.complete && queue->parent) fail("is a parent, and applications run only in leaves");
  if (!path.complete && !queue->parent) fail("is a leaf; give it \"parent: true\" to place queues below it");
}

}  // namespace

std::vector<PlacementRule> ReadRules(const Field& field, const QueueConfig& root, size_t& count) {
  std::vector<PlacementRule> rules;
  for (const Field& item : field.Items()) {
    rules.push_back(ReadRule(item, count));
    if (field.failed()) break;
    CheckFixedPath(item, rules.back(), root);
  }
  if (rules.empty()) rules.emplace_back();
  return rules;
}

}  // namespace berth
