#include "core/placement/taints.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace berth {
namespace {

bool Tolerates(const Constraints& constraints, const Taint& taint) {
  return std::ranges::any_of(constraints.tolerations, [&](const Toleration& toleration) {
    return (!toleration.effect || toleration.effect == taint.effect) &&
           (toleration.key.empty() || toleration.key == taint.key) &&
           (toleration.any_value || toleration.value == taint.value);
  });
}

}  // namespace

std::optional<Refusal> CheckCordon(const Constraints& constraints, const NodeSpec& node) {
  if (!node.cordoned || constraints.tolerates_cordon) return std::nullopt;
  return Refusal{.rule = Rule::kNodeCordoned};
}

std::optional<Refusal> CheckTaints(const Constraints& constraints, const NodeSpec& node) {
  for (const Taint& taint : node.taints) {
    if (taint.effect == TaintEffect::kPreferNoSchedule || Tolerates(constraints, taint)) continue;
    return Refusal{.rule = Rule::kNodeTaint,
                   .subject = absl::StrCat(taint.key, taint.value.empty() ? "" : "=", taint.value,
                                           taint.effect == TaintEffect::kNoSchedule ? ":NoSchedule" : ":NoExecute")};
  }
  return std::nullopt;
}

int64_t CountSoftTaints(const Constraints& constraints, const NodeSpec& node) {
  return std::ranges::count_if(node.taints, [&](const Taint& taint) {
    return taint.effect == TaintEffect::kPreferNoSchedule && !Tolerates(constraints, taint);
  });
}

}  // namespace berth
