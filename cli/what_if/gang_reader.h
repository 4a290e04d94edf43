#pragma once

#include <string>
#include <vector>

#include "cli/connection.h"
#include "cli/what_if/manifests.h"
#include "cli/what_if/notes.h"
#include "k8shim/gangs/pod_group_dialect.h"
#include "k8shim/gangs/sized_dialect.h"
#include "k8shim/gangs/task_group_dialect.h"
#include "k8shim/spark/dialect.h"

namespace berth::cli {

// Groups new pods into gangs with the shim's own dialects. What it is given must outlive it.
class GangReader final : private k8shim::Gangs::Listener {
 public:
  explicit GangReader(const k8shim::Cache& cache);

  // False if the object is no PodGroup.
  bool AddPodGroup(const Manifest& manifest, const std::string& space);
  void AddPod(const k8shim::PodPtr& pod) { gangs_.OnPodChanged(nullptr, pod); }
  // Call after the last pod. Looks in the cluster for the PodGroups that were not added.
  void Complete(Connection& connection, Notes& notes);

  [[nodiscard]] const k8shim::Gangs& gangs() const { return gangs_; }

 private:
  void OnSpecChanged(const k8shim::Gang& /*gang*/) override {}
  void OnMemberStale(const k8shim::PodPtr& /*pod*/) override {}

  bool SetPodGroup(Json object);

  k8shim::Gangs gangs_;
  k8shim::Subscriptions subscriptions_;
  std::vector<k8shim::Subscription> pod_group_kinds_;
  k8shim::SizedDialect sized_;
  k8shim::TaskGroupDialect task_groups_;
  k8shim::PodGroupDialect plugin_groups_;
  k8shim::PodGroupDialect volcano_groups_;
  k8shim::spark::Install install_;
  k8shim::spark::SparkDialect spark_;
};

}  // namespace berth::cli
