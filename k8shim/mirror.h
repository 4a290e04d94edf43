#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "k8shim/parts.h"

namespace berth::k8shim {

// Decides from the cache and the bindings under way what the core should believe, and tells it. Not thread-safe.
class Mirror final : public Cache::Observer, public Gangs::Listener {
 public:
  // `parts` need not be constructed yet, and must outlive its use.
  explicit Mirror(Parts& parts) : parts_(parts) {}

  void SendSnapshot();
  void SendNode(const Node& node);
  void SendAllocation(const PodPtr& pod, const std::string& node);
  void Reconcile(const PodPtr& pod);
  // An empty node ends the pod's reservation.
  void Reserve(const Pod& pod, const std::string& node);

  // Counts a placement that the cache ruled out, and returns how many of the pod's have been in a row.
  int CountOutdatedPlacement(const std::string& uid) { return ++outdated_placements_[uid]; }
  // Whether the core knows the pod as an ask, and no binding of it has been sent.
  [[nodiscard]] bool AwaitsDecision(const std::string& uid) const;
  [[nodiscard]] size_t held_back_count() const { return held_back_.size(); }

 private:
  void OnPodChanged(const PodPtr& before, const PodPtr& after) override;
  void OnNodeChanged(const std::string& name, const Node* node) override;
  void OnNamespaceChanged(const std::string& name) override;
  void OnBudgetChanged(const std::string& id, const Budget* budget) override;
  void OnPriorityClassChanged(const std::string& name) override;
  void OnConfigMapsChanged() override;

  void OnSpecChanged(const Gang& gang) override;
  void OnMemberStale(const PodPtr& pod) override { Reconcile(pod); }

  void SendNamespace(const std::string& name);
  void SendGang(const Gang& gang);
  void ForgetWaiting(const std::string& uid);
  void ReconcileWaiting(const PodPtr& pod);
  void HoldBack(const Pod& pod, std::shared_ptr<const Condition> why);
  void RefreshApplicationOf(const PodPtr& pod);

  Parts& parts_;
  absl::flat_hash_set<std::string> held_back_;
  absl::flat_hash_map<std::string, int> outdated_placements_;
};

}  // namespace berth::k8shim
