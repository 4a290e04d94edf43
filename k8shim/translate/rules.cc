#include "k8shim/translate/rules.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "common/utf8.h"
#include "k8shim/translate/matching.h"

namespace berth::k8shim {
namespace {

using enum Requirement::Operator;

std::optional<Effect> ReadEffect(absl::string_view text) {
  if (text.empty()) return Effect::kAny;
  if (text == "NoSchedule") return Effect::kNoSchedule;
  if (text == "NoExecute") return Effect::kNoExecute;
  if (text == "PreferNoSchedule") return Effect::kPreferNoSchedule;
  return std::nullopt;
}

std::optional<Requirement> ReadRequirement(Json json) {
  Requirement requirement{.key = json["key"].String()};
  for (const Json value : json["values"].Items()) requirement.values.push_back(value.String());
  const absl::string_view op = json["operator"].Text();
  bool valid = false;
  if (op == "In" || op == "NotIn") {
    requirement.op = op == "In" ? kIn : kNotIn;
    valid = !requirement.values.empty();
  } else if (op == "Exists" || op == "DoesNotExist") {
    requirement.op = op == "Exists" ? kExists : kDoesNotExist;
    valid = requirement.values.empty();
  } else if (op == "Gt" || op == "Lt") {
    requirement.op = op == "Gt" ? kGreaterThan : kLessThan;
    int64_t bound = 0;
    valid = requirement.values.size() == 1 && absl::SimpleAtoi(requirement.values.front(), &bound);
  }
  if (!valid || requirement.key.empty()) return std::nullopt;
  return requirement;
}

bool IsLabelValue(const std::string& text) {
  constexpr size_t kMaxLabelValueBytes = 63;
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.'; };
  return text.empty() || (text.size() <= kMaxLabelValueBytes && absl::ascii_isalnum(text.front()) &&
                          absl::ascii_isalnum(text.back()) && std::ranges::all_of(text, allowed));
}

bool IsAboutLabels(const Requirement& requirement) {
  return !requirement.key.empty() && requirement.key.size() <= kMaxNameBytes &&
         std::ranges::all_of(requirement.values, IsLabelValue);
}

std::vector<Toleration> ReadTolerations(Json list) {
  std::vector<Toleration> tolerations;
  for (const Json json : list.Items()) {
    const absl::string_view op = json["operator"].Text();
    const std::optional<Effect> effect = ReadEffect(json["effect"].Text());
    if (!effect || (!op.empty() && op != "Equal" && op != "Exists")) continue;
    tolerations.push_back({json["key"].String(), json["value"].String(), op == "Exists", *effect});
  }
  return tolerations;
}

}  // namespace

Labels ReadLabels(Json map) {
  const auto members = map.Members();
  Labels labels;
  labels.reserve(members.size());
  for (const auto& [key, value] : members) labels.emplace_back(key, value.Text());
  std::ranges::sort(labels);
  return labels;
}

Selector ReadLabelSelector(Json json, std::string* problem) {
  Selector selector;
  const auto add = [&](absl::string_view key, std::optional<Requirement> requirement) {
    if (requirement && requirement->op != kGreaterThan && requirement->op != kLessThan && IsAboutLabels(*requirement)) {
      selector.push_back(*std::move(requirement));
    } else if (problem != nullptr && problem->empty()) {
      *problem =
          absl::StrCat("the requirement on the label \"", RepairUtf8(key.substr(0, kMaxNameBytes)), "\" is not valid");
    }
  };
  for (const auto& [key, value] : ReadLabels(json["matchLabels"])) add(key, Requirement{key, kIn, {value}});
  for (const Json expression : json["matchExpressions"].Items())
    add(expression["key"].Text(), ReadRequirement(expression));
  return selector;
}

std::optional<NodeTerm> ReadNodeTerm(Json json) {
  NodeTerm term;
  for (const Json expression : json["matchExpressions"].Items()) {
    std::optional<Requirement> label = ReadRequirement(expression);
    if (!label || !IsAboutLabels(*label)) return std::nullopt;
    term.labels.push_back(*std::move(label));
  }
  for (const Json field : json["matchFields"].Items()) {
    std::optional<Requirement> name = ReadRequirement(field);
    if (!name || name->key != "metadata.name" || (name->op != kIn && name->op != kNotIn) || name->values.size() != 1) {
      return std::nullopt;
    }
    term.names.push_back(*std::move(name));
  }
  if (term.labels.empty() && term.names.empty()) return std::nullopt;
  return term;
}

std::vector<Taint> ReadTaints(Json node_spec) {
  std::vector<Taint> taints;
  for (const Json json : node_spec["taints"].Items()) {
    const Effect effect = ReadEffect(json["effect"].Text()).value_or(Effect::kAny);
    if (effect != Effect::kAny) taints.push_back({json["key"].String(), json["value"].String(), effect});
  }
  return taints;
}

Constraints ReadNodeRules(Json pod_spec) {
  Constraints constraints{.node_selector = ReadLabels(pod_spec["nodeSelector"]),
                          .tolerations = ReadTolerations(pod_spec["tolerations"])};
  static const Taint kCordon{.key = "node.kubernetes.io/unschedulable", .effect = Effect::kNoSchedule};
  constraints.tolerates_cordon = Tolerates(constraints.tolerations, kCordon);
  if (const Json required = pod_spec["affinity"]["nodeAffinity"][kRequired]; required.present()) {
    std::vector<NodeTerm>& terms = constraints.node_affinity.emplace();
    for (const Json json : required["nodeSelectorTerms"].Items()) {
      if (std::optional<NodeTerm> term = ReadNodeTerm(json)) terms.push_back(*std::move(term));
    }
  }
  return constraints;
}

}  // namespace berth::k8shim
