#include "core/model/constraints.h"

namespace berth {
namespace {

void AppendTerm(const NodeTerm& term, std::string& key) {
  key += 't';
  AppendToKey('l', term.labels, key);
  AppendToKey('n', term.names, key);
}

}  // namespace

// Each part begins with a letter of its own, so that no two structures give the same key.
void AppendToKey(char letter, const std::vector<Requirement>& requirements, std::string& key) {
  for (const Requirement& requirement : requirements) {
    key += letter;
    key += static_cast<char>(requirement.op);
    AppendToKey(requirement.key, key);
    for (const std::string& value : requirement.values) {
      key += 'v';
      AppendToKey(value, key);
    }
  }
}

std::string KeyOf(const Constraints& constraints) {
  std::string key;
  AppendToKey(constraints.node_selector.key(), key);
  if (constraints.tolerates_cordon) key += 'c';
  for (const Toleration& toleration : constraints.tolerations) {
    key += toleration.any_value ? 'O' : 'o';
    key += toleration.effect ? static_cast<char>(*toleration.effect) : '*';
    AppendToKey(toleration.key, key);
    AppendToKey(toleration.value, key);
  }
  if (constraints.node_affinity) {
    key += 'a';
    for (const NodeTerm& term : *constraints.node_affinity) AppendTerm(term, key);
  }
  for (const NodeRequirement& requirement : constraints.node_requirements) {
    key += 'r';
    AppendToKey(requirement.subject, key);
    for (const NodeTerm& term : requirement.terms) AppendTerm(term, key);
  }
  for (const PreferredNodes& preferred : constraints.preferred_nodes) {
    key += 'p';
    AppendNumberToKey(preferred.weight, key);
    AppendTerm(preferred.term, key);
  }
  return key;
}

}  // namespace berth
