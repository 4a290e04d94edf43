#include "common/check.h"
#include "common/fuzzing/target.h"
#include "k8shim/configuration/merge.h"
#include "k8shim/gangs/pod_group.h"
#include "k8shim/migration/record.h"
#include "k8shim/spark/extender_call.h"
#include "k8shim/spark/install.h"
#include "k8shim/spark/objects.h"
#include "k8shim/swm/network_objects.h"
#include "k8shim/swm/objects.h"
#include "k8shim/swm/spec.h"
#include "k8shim/translate/protocol.h"
#include "k8shim/translate/read.h"
#include "k8shim/volumes/read.h"

namespace berth {
namespace k8shim {
namespace {

void ReadAsBuiltInKinds(Json object) {
  if (const std::optional<Pod> pod = ReadPod(object, {"berth"})) {
    ToShape(*pod->shape);
    pod->bound() ? void(ToAllocation(*pod, {}, 1, pod->node)) : void(ToAsk(*pod, {}, 1));
  }
  ToNode(ReadNode(object));
  if (const std::optional<Budget> budget = ReadBudget(object)) ToBudget(*budget);
  if (const std::optional<ConfigMap> map = ReadConfigMap(object)) Merge({&*map});
  ReadClaim(object);
  ReadVolume(object);
  ReadStorageClass(object);
  ReadCsiNode(object);
  ReadStorageCapacity(object);
}

void ReadAsCustomKinds(Json object) {
  ReadPodGroup(object);
  migration::ReadRecord(object);
  spark::ReadReservation(object);
  spark::ReadDemand(object);
  swm::ReadLink(object);
  swm::ReadPath(object);
  swm::ReadTopology(object);
  const swm::Application application = swm::ReadApplication(object);
  ReadSpec(application.spec, application, EnsembleOf(application), "berth");
}

}  // namespace
}  // namespace k8shim

void Fuzz(absl::string_view input) {
  const k8shim::JsonDocument document(input);
  k8shim::ReadAsBuiltInKinds(document.root());
  k8shim::ReadAsCustomKinds(document.root());
  k8shim::spark::ReadCall(input).IgnoreError();
  k8shim::spark::ParseInstall(input, "install.yml").IgnoreError();
}

}  // namespace berth
