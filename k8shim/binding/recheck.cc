#include "k8shim/binding/recheck.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "k8shim/translate/matching.h"

namespace berth::k8shim {

std::string FindObjection(const Pod& pod, const std::string& node_name, const Cache& cache, const Ledger& unseen) {
  const Node* node = cache.FindNode(node_name);
  if (node == nullptr) return absl::StrCat("node ", node_name, " is gone");
  const Constraints& constraints = pod.shape->constraints;
  if (node->cordoned && !constraints.tolerates_cordon) return absl::StrCat("node ", node_name, " is cordoned");
  for (const Taint& taint : node->taints) {
    if (taint.effect != Effect::kPreferNoSchedule && !Tolerates(constraints.tolerations, taint)) {
      return absl::StrCat("node ", node_name, " has the taint ", taint.key);
    }
  }
  if (!Selects(constraints, *node)) return absl::StrCat("node ", node_name, " does not match the pod's node selection");
  for (const auto& [resource, amount] : pod.shape->request) {
    const auto entry = std::ranges::find(node->allocatable, resource, &Resources::value_type::first);
    const int64_t allocatable = entry == node->allocatable.end() ? 0 : entry->second;
    if (cache.usage().Used(node_name, resource) + unseen.Used(node_name, resource) + amount > allocatable) {
      return absl::StrCat("node ", node_name, " lacks ", resource);
    }
  }
  return "";
}

}  // namespace berth::k8shim
