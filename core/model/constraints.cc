#include "core/model/constraints.h"

namespace berth {
namespace {

// Each part begins with a letter of its own, so that no two structures give the same key.
void AppendRequirements(char letter, const std::vector<Requirement>& requirements, std::string& key) {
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

}  // namespace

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
  if (!constraints.node_affinity) return key;
  key += 'a';
  for (const NodeTerm& term : *constraints.node_affinity) {
    key += 't';
    AppendRequirements('l', term.labels, key);
    AppendRequirements('n', term.names, key);
  }
  return key;
}

}  // namespace berth
