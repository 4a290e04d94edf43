#pragma once

#include <string>

#include "absl/container/flat_hash_map.h"
#include "k8shim/dry_run/held_disruptions.h"
#include "k8shim/dry_run/held_placements.h"
#include "k8shim/extension.h"
#include "k8shim/parts.h"

namespace berth::k8shim {

// Makes a shim a dry run. It takes the decisions that would be carried out, and keeps them true to what the cluster's
// real scheduler does meanwhile. Not thread-safe.
class Shadow final : public Extension {
 public:
  // Construct it last, and before the shim has a pod. What it is given must outlive it, and do no work afterwards.
  Shadow(Parts& parts, Timers& timers);

  void OnStreamOpened(UpdateWriter& /*writer*/) override {}
  void OnStreamClosed() override;
  void OnDecisions(const v1::Decisions& decisions) override;
  void OnPodChanged(const PodPtr& before, const PodPtr& after) override;
  void OnNodeChanged(const std::string& name) override { placements_.Review(name); }

 private:
  [[nodiscard]] bool GangWaits(const std::string& id) const;
  // The core does not know such a pod, and its condition cannot be written, so the cause is logged.
  void OnHeldBack(const std::string& uid, const Condition& why);

  Parts& parts_;
  HeldPlacements placements_;
  HeldDisruptions for_pods_;
  HeldDisruptions for_gangs_;
  HeldDisruptions for_queues_;
  absl::flat_hash_map<std::string, std::string> logged_;
};

}  // namespace berth::k8shim
