#include "core/sim/plain_rules.h"

#include <algorithm>

namespace berth::sim {
namespace {

// The simulation's numeric labels are all well-formed.
bool Holds(const Requirement& test, std::optional<absl::string_view> label) {
  if (!label) return test.op == Operator::kNotIn || test.op == Operator::kDoesNotExist;
  const std::string value(*label);
  if (test.op == Operator::kGreaterThan) return std::stoi(value) > std::stoi(test.values[0]);
  if (test.op == Operator::kLessThan) return std::stoi(value) < std::stoi(test.values[0]);
  if (test.op == Operator::kIn) return std::ranges::count(test.values, value) > 0;
  if (test.op == Operator::kNotIn) return std::ranges::count(test.values, value) == 0;
  return test.op == Operator::kExists;
}

bool MatchesAny(const std::vector<NodeTerm>& terms, const NodeSpec& node) {
  for (const NodeTerm& term : terms) {
    size_t holding = 0;
    for (const Requirement& test : term.labels) holding += Holds(test, node.labels.Find(test.key)) ? 1 : 0;
    for (const Requirement& test : term.names) holding += Holds(test, node.name) ? 1 : 0;
    if (holding > 0 && holding == term.labels.size() + term.names.size()) return true;
  }
  return false;
}

bool Objects(const Taint& taint, const std::vector<Toleration>& tolerations) {
  for (const Toleration& toleration : tolerations) {
    if (toleration.effect.value_or(taint.effect) != taint.effect) continue;
    if (!toleration.key.empty() && toleration.key != taint.key) continue;
    if (toleration.any_value || toleration.value == taint.value) return false;
  }
  return true;
}

}  // namespace

Sum AmountOf(const Amounts& amounts, const std::string& resource) {
  const auto found = amounts.find(resource);
  return found == amounts.end() ? 0 : found->second;
}

void AddAmounts(Amounts& sum, const NamedAmounts& amounts) {
  for (const auto& [resource, value] : amounts) sum[resource] += value;
}

bool AllHold(const std::vector<Requirement>& tests, const Labels& labels) {
  return std::ranges::all_of(tests, [&](const Requirement& test) { return Holds(test, labels.Find(test.key)); });
}

std::optional<Cause> SelectionObstacle(const Constraints& rules, const NodeSpec& node) {
  if (rules.node_affinity && !MatchesAny(*rules.node_affinity, node)) return Cause{Rule::kNodeAffinity, ""};
  for (const auto& [key, value] : rules.node_selector) {
    if (node.labels.Find(key) != value) return Cause{Rule::kNodeSelector, std::string(key) + "=" + std::string(value)};
  }
  return std::nullopt;
}

std::optional<Cause> TaintObstacle(const Constraints& rules, const NodeSpec& node) {
  for (const Taint& taint : node.taints) {
    if (taint.effect == TaintEffect::kPreferNoSchedule || !Objects(taint, rules.tolerations)) continue;
    const char* effect = taint.effect == TaintEffect::kNoExecute ? ":NoExecute" : ":NoSchedule";
    return Cause{Rule::kNodeTaint, taint.key + "=" + taint.value + effect};
  }
  return std::nullopt;
}

std::pair<int, int> PlainTier(const Constraints& rules, const NodeSpec& node) {
  std::pair<int, int> tier;
  for (const Taint& taint : node.taints) tier.first += Objects(taint, rules.tolerations) ? 1 : 0;
  for (const auto& [weight, term] : rules.preferred_nodes) tier.second -= MatchesAny({term}, node) ? weight : 0;
  return tier;
}

std::optional<Cause> FirstObstacle(const ShapeSpec& shape, const NodeSpec& node, const Amounts& used) {
  const Constraints& rules = shape.constraints;
  if (auto cause = SelectionObstacle(rules, node)) return cause;
  if (node.cordoned && !rules.tolerates_cordon) return Cause{Rule::kNodeCordoned, ""};
  if (auto cause = TaintObstacle(rules, node)) return cause;
  for (const auto& [subject, terms] : rules.node_requirements) {
    if (!MatchesAny(terms, node)) return Cause{Rule::kNodeRequirement, subject};
  }
  for (const auto& [resource, needed] : shape.request) {
    const auto offer = std::ranges::find(node.capacity, resource, &NamedAmounts::value_type::first);
    if (offer == node.capacity.end() || AmountOf(used, resource) + needed > offer->second) {
      return Cause{Rule::kNodeResource, resource};
    }
  }
  return std::nullopt;
}

}  // namespace berth::sim
