#include "cli/what_if/claims.h"

#include "absl/strings/str_cat.h"
#include "cli/what_if/listing.h"
#include "k8shim/translate/read.h"
#include "k8shim/volumes/read.h"

namespace berth::cli {

k8shim::VolumeTracker::Waiting Claims::AsWaiting(const k8shim::PodPtr& pod) {
  if (pod->claims.empty()) return {.pod = pod};
  if (!read_) read_ = ReadStorage();
  if (!read_->ok()) {
    notes_.Add(absl::StrCat("Volumes are taken to suit every node, since they cannot be read: ", read_->message()));
    return {.pod = pod};
  }
  k8shim::Pod known = *pod;
  const size_t unmade = std::erase_if(known.claims, [&](const k8shim::ClaimUse& use) {
    return use.ephemeral || (volumes_.storage().claims.Find(absl::StrCat(pod->space, "/", use.name)) == nullptr &&
                             FindManifest(manifests_, "PersistentVolumeClaim", use.name) != nullptr);
  });
  if (unmade > 0) notes_.Add("Claims that are yet to be made are taken to suit every node.");
  return volumes_.AsWaiting(cache_.Share(std::move(known)));
}

absl::Status Claims::ReadStorage() {
  absl::Status status;
  const auto list = [&](const std::string& path, absl::FunctionRef<void(Json)> take) {
    if (status.ok()) status = ForEachObject(connection_, path, {}, take);
  };
  const auto fill = [&](const std::string& path, auto read, auto& table) {
    list(path, [&](Json object) { table.Set(read(object)); });
  };
  k8shim::Storage& storage = volumes_.storage();
  const std::string group = "/apis/storage.k8s.io/v1/";
  fill("/api/v1/persistentvolumeclaims", k8shim::ReadClaim, storage.claims);
  fill("/api/v1/persistentvolumes", k8shim::ReadVolume, storage.volumes);
  fill(group + "storageclasses", k8shim::ReadStorageClass, storage.classes);
  fill(group + "csinodes", k8shim::ReadCsiNode, storage.csi_nodes);
  fill(group + "csidrivers", k8shim::ReadCsiDriver, storage.drivers);
  fill(group + "csistoragecapacities", k8shim::ReadStorageCapacity, storage.capacities);
  list("/api/v1/nodes", [&](Json object) { cache_.SetNode(k8shim::ReadNode(object)); });
  return status;
}

}  // namespace berth::cli
