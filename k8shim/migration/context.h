#pragma once

#include <functional>
#include <optional>

#include "k8shim/cache/cache.h"
#include "k8shim/client/api_client.h"
#include "k8shim/migration/pod_caller.h"
#include "k8shim/migration/settings.h"
#include "k8shim/migration/workloads.h"
#include "k8shim/timers.h"
#include "k8shim/volumes/storage.h"
#include "k8shim/writes/lane.h"

namespace berth::k8shim::migration {

// What all migrations work with.
struct Context {
  const Settings settings;
  const Cache& cache;
  const Storage& storage;
  Timers& timers;
  PodCaller& caller;
  // Moves under way are few and write at once. All else takes turns.
  ApiClient& api;
  Lane& lane;
  const std::function<bool()> may_write;
  const std::function<bool()> connected;
  Workloads* workloads = nullptr;

  [[nodiscard]] std::optional<Blueprint> FindBlueprint(const Mobility& mobility) const {
    return workloads == nullptr ? std::nullopt : workloads->FindBlueprint(mobility.ensemble, mobility.workload);
  }
};

}  // namespace berth::k8shim::migration
