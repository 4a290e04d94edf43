#pragma once

#include <optional>
#include <string>

#include "k8shim/client/api_message.h"
#include "k8shim/translate/objects.h"
#include "k8shim/volumes/storage.h"

namespace berth::k8shim::migration {

// What every pod of a workload is made from.
struct Blueprint {
  std::string space;
  std::string name;  // Of its first pod. A copy that overlaps gets a suffix.
  std::string ensemble;
  std::string workload;
  std::string revision;
  Quality quality = Quality::kStateless;
  Labels labels;
  Labels annotations;
  std::string owner_reference;  // A JSON object, with `controller: true`.
  std::string spec;             // A PodSpec in JSON, which names one of Berth's schedulers.
};

// Whoever declares ensembles and gives their workloads their first pods.
class Workloads {
 public:
  virtual ~Workloads() = default;

  // The newest that the core has been told of. Nothing if the workload has been removed.
  [[nodiscard]] virtual std::optional<Blueprint> FindBlueprint(const std::string& ensemble,
                                                               const std::string& workload) const = 0;
  // A migration of the workload has begun or ended.
  virtual void OnMovingChanged(const std::string& ensemble, const std::string& workload) = 0;
};

// What sets the copy that a migration makes apart from a first pod.
struct CopyMarks {
  std::string name;
  std::string migration_uid;
  bool standby = false;
};

// Adds the annotations of Mobility, the role's label and, if the quality is live, the handover's environment.
std::string PodManifest(const Blueprint& blueprint, const CopyMarks& marks = {});
ApiRequest CreatePodRequest(const Blueprint& blueprint, const CopyMarks& marks = {});

// Why a pod of a workload cannot be moved live, as in "it uses the host's network". Empty if it can.
std::string FindLiveObjection(const Pod& pod, const Storage& storage);

}  // namespace berth::k8shim::migration
