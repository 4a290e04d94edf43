#include "k8shim/dry_run/held_placements.h"

#include "k8shim/binding/recheck.h"

namespace berth::k8shim {

void HeldPlacements::Add(const Pod& pod, const std::string& node, uint64_t attempt) {
  Remove(pod.uid);
  held_[pod.uid] = {node, attempt, pod.priority};
  on_node_[node].emplace(attempt, pod.uid);
  least_urgent_first_.emplace(pod.priority, pod.uid);
}

void HeldPlacements::Remove(const std::string& uid) {
  const auto entry = held_.extract(uid);
  if (!entry) return;
  const Held& held = entry.mapped();
  auto& neighbours = on_node_.at(held.node);
  neighbours.erase({held.attempt, uid});
  if (neighbours.empty()) on_node_.erase(held.node);
  least_urgent_first_.erase({held.priority, uid});
}

void HeldPlacements::Forget(const std::string& uid) {
  Remove(uid);
  misses_.erase(uid);
}

void HeldPlacements::Clear() {
  held_.clear();
  on_node_.clear();
  least_urgent_first_.clear();
  misses_.clear();
}

void HeldPlacements::Review(const std::string& node) {
  const auto found = on_node_.find(node);
  if (found == on_node_.end()) return;
  const std::vector<std::pair<uint64_t, std::string>> placements(found->second.begin(), found->second.end());
  Ledger kept;
  for (const auto& [attempt, uid] : placements) {
    const PodPtr pod = parts_.cache.FindPod(uid);
    if (pod == nullptr || !parts_.feed->IsAsk(uid)) {
      Remove(uid);
      continue;
    }
    std::string objection = FindObjection(*pod, node, parts_.cache, kept);
    if (objection.empty()) objection = parts_.rivals.FindObjection(*pod, *parts_.cache.FindNode(node));
    const bool is_new = !std::exchange(held_.at(uid).reviewed, true);
    if (objection.empty()) {
      kept.Add(node, pod->shape->request);
      misses_.erase(uid);
    } else {
      GiveBack(uid, objection, !is_new || ++misses_[uid] <= kMaxOutdatedPlacements);
    }
  }
}

void HeldPlacements::ReviewNodeOf(const std::string& uid) {
  if (const auto held = held_.find(uid); held != held_.end()) Review(std::string(held->second.node));
}

void HeldPlacements::GiveBackBelow(int32_t priority) {
  while (!least_urgent_first_.empty() && least_urgent_first_.begin()->first < priority) {
    const std::string uid = least_urgent_first_.begin()->second;
    GiveBack(uid, "a more urgent pod has come", /*outdated=*/true);
  }
}

void HeldPlacements::GiveBack(const std::string& uid, const std::string& why, bool outdated) {
  parts_.feed->Fail(uid, held_.at(uid).attempt, why, outdated);
  Remove(uid);
}

}  // namespace berth::k8shim
