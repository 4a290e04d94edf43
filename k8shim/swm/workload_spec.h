#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "k8shim/cache/cache.h"
#include "k8shim/migration/workloads.h"
#include "k8shim/swm/objects.h"

namespace berth::k8shim::swm {

using Scores = std::map<std::string, double>;  // By node.

struct WorkloadSpec {
  std::string basename;
  migration::Blueprint blueprint;
  PodPtr prototype;  // What its pod will be to the shim, before volumes are considered.
  std::string required_node;
  std::map<int64_t, std::string> protocols;  // Of its containers' ports.
  Scores recommendations;
  Scores costs;
  std::string digest;  // Of all that the core is told.
};

struct TemplateOwner {
  const Application& application;
  const std::string& ensemble;
  const std::string& scheduler;
};

// Fills in what follows from a workload's template. Its basename must be set. Returns what is wrong, or nothing. Pure.
std::string ReadTemplate(Json json, const TemplateOwner& owner, WorkloadSpec& workload);

// "<application>/<basename>".
std::string WorkloadName(absl::string_view application, absl::string_view basename);

// The value of kWorkloadIdLabel.
std::string WorkloadId(const std::string& workload);

}  // namespace berth::k8shim::swm
