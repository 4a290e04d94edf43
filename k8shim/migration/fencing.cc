#include "k8shim/migration/fencing.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace berth::k8shim::migration {
namespace {

bool HasTaint(const Node& node, absl::string_view key) {
  return std::ranges::any_of(node.taints, [&](const Taint& taint) { return taint.key == key; });
}

}  // namespace

std::string FindNodeTrouble(const Cache& cache, const std::string& node) {
  const Node* found = cache.FindNode(node);
  if (found == nullptr) return absl::StrCat("node ", node, " has been deleted");
  const bool ready = found->ready && !HasTaint(*found, "node.kubernetes.io/unreachable");
  return ready ? "" : absl::StrCat("node ", node, " is not ready");
}

bool IsOutOfService(const Cache& cache, const std::string& node) {
  const Node* found = cache.FindNode(node);
  return found != nullptr && HasTaint(*found, "node.kubernetes.io/out-of-service");
}

std::string FindReasonToFence(const Cache& cache, const std::string& node, absl::Time last_seen, absl::Time now) {
  if (IsOutOfService(cache, node)) return "";
  if (std::string trouble = FindNodeTrouble(cache, node); !trouble.empty()) return trouble;
  const absl::Time ready_since = absl::FromUnixNanos(cache.FindNode(node)->ready_change_time);
  if (ready_since <= last_seen || now >= ready_since + kReturnGrace) return "";
  return absl::StrCat("node ", node, " has only just become ready again");
}

}  // namespace berth::k8shim::migration
