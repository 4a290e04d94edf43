#pragma once

#include <memory>
#include <string>

#include "k8shim/migration/settings.h"
#include "k8shim/timers.h"

namespace berth {
class ApiClient;
class MetricsPage;
}  // namespace berth

namespace berth::k8shim {
class Shim;
}

namespace berth::k8shim::migration {

class PodCaller;
class Workloads;

// Adds migrations to a shim. Not thread-safe.
class Support {
 public:
  // Construct it before the shim has a pod. What it is given must outlive it, and do no work afterwards.
  Support(Shim& shim, ApiClient& api, Timers& timers, PodCaller& caller, const Settings& settings);
  ~Support();
  Support(const Support&) = delete;
  Support& operator=(const Support&) = delete;

  // Without this only ordinary pods are moved.
  void SetWorkloads(Workloads& workloads);
  // For a standby, which does not watch Migrations: listing every Job would delay its takeover.
  void KeepJobsWarm();
  // While this is true nobody else may create a pod of the workload, or delete one unless the workload is removed. It
  // is known by the time that the first stream opens.
  [[nodiscard]] bool IsMoving(const std::string& ensemble, const std::string& workload) const;

  void AddMetrics(MetricsPage& page) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace berth::k8shim::migration
