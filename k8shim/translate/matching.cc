#include "k8shim/translate/matching.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"

namespace berth::k8shim {
namespace {

// `value` is null if the label is absent.
bool Meets(const Requirement& requirement, const std::string* value) {
  using enum Requirement::Operator;
  switch (requirement.op) {
    case kIn:
      return value != nullptr && absl::c_linear_search(requirement.values, *value);
    case kNotIn:
      return value == nullptr || !absl::c_linear_search(requirement.values, *value);
    case kExists:
      return value != nullptr;
    case kDoesNotExist:
      return value == nullptr;
    case kGreaterThan:
    case kLessThan:
      break;
  }
  int64_t number = 0;
  int64_t bound = 0;
  return value != nullptr && requirement.values.size() == 1 && absl::SimpleAtoi(*value, &number) &&
         absl::SimpleAtoi(requirement.values.front(), &bound) &&
         (requirement.op == kGreaterThan ? number > bound : number < bound);
}

bool Matches(const NodeTerm& term, const Node& node) {
  return k8shim::Matches(term.labels, node.labels) &&
         absl::c_all_of(term.names, [&](const Requirement& name) { return Meets(name, &node.name); });
}

}  // namespace

const std::string* FindLabel(const Labels& labels, absl::string_view key) {
  const auto label = std::ranges::partition_point(labels, [&](const auto& it) { return it.first < key; });
  return label != labels.end() && label->first == key ? &label->second : nullptr;
}

bool Matches(const Selector& selector, const Labels& labels) {
  return absl::c_all_of(selector, [&](const Requirement& it) { return Meets(it, FindLabel(labels, it.key)); });
}

bool Matches(const PodTerm& term, const Pod& owner, const Pod& pod, const Labels* namespace_labels) {
  if (!term.labels || !Matches(*term.labels, *pod.labels)) return false;
  if (absl::c_linear_search(term.namespaces, pod.space)) return true;
  if (!term.namespace_selector) return term.namespaces.empty() && pod.space == owner.space;
  return namespace_labels == nullptr || Matches(*term.namespace_selector, *namespace_labels);
}

bool Conflict(const Port& left, const Port& right) {
  return left.number == right.number && left.protocol == right.protocol &&
         (left.address.empty() || right.address.empty() || left.address == right.address);
}

bool Tolerates(const std::vector<Toleration>& tolerations, const Taint& taint) {
  return absl::c_any_of(tolerations, [&](const Toleration& it) {
    return (it.effect == Effect::kAny || it.effect == taint.effect) && (it.key.empty() || it.key == taint.key) &&
           (it.any_value || it.value == taint.value);
  });
}

bool Selects(const Constraints& constraints, const Node& node) {
  return absl::c_includes(node.labels, constraints.node_selector) &&
         (!constraints.node_affinity ||
          absl::c_any_of(*constraints.node_affinity, [&](const NodeTerm& term) { return Matches(term, node); }));
}

}  // namespace berth::k8shim
