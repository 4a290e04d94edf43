#include "k8shim/volumes/read.h"

#include <algorithm>
#include <limits>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "common/quantity.h"
#include "k8shim/translate/pod_volumes.h"
#include "k8shim/translate/rules.h"
#include "k8shim/volumes/zones.h"

namespace berth::k8shim {
namespace {

// What does not parse is nothing, and what is too large is the largest.
int64_t ReadBytes(Json json) {
  constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();
  const absl::StatusOr<Quantity> quantity = Quantity::Parse(json.Literal());
  if (!quantity.ok()) return absl::IsOutOfRange(quantity.status()) ? kLargest : 0;
  return quantity->RoundUp(Unit::kWhole).value_or(kLargest);
}

VolumeTraits ReadTraits(Json object, Json size) {
  const Json spec = object["spec"];
  const Json beta_class = object["metadata"]["annotations"]["volume.beta.kubernetes.io/storage-class"];
  VolumeTraits traits{.storage_class = (beta_class.present() ? beta_class : spec["storageClassName"]).String(),
                      .attributes_class = spec["volumeAttributesClassName"].String(),
                      .bytes = ReadBytes(size),
                      .block = spec["volumeMode"].Text() == "Block"};
  for (const Json mode : spec["accessModes"].Items()) {
    if (mode.Text() == "ReadWriteOnce") traits.access_modes |= kReadWriteOnce;
    if (mode.Text() == "ReadOnlyMany") traits.access_modes |= kReadOnlyMany;
    if (mode.Text() == "ReadWriteMany") traits.access_modes |= kReadWriteMany;
    if (mode.Text() == "ReadWriteOncePod") traits.access_modes |= kReadWriteOncePod;
  }
  return traits;
}

// Kubernetes tests a volume's terms against the node's labels alone, so their matchFields always pass.
Reach ReadAffinity(Json required) {
  if (!required.present()) return Everywhere();
  Reach reach;
  for (const Json json : required["nodeSelectorTerms"].Items()) {
    if (std::optional<NodeTerm> term = ReadNodeTerm(json)) reach.push_back(std::move(term->labels));
  }
  return reach;
}

Reach ReadAllowedTopologies(Json terms) {
  if (terms.Items().empty()) return Everywhere();
  Reach reach;
  for (const Json term : terms.Items()) {
    Selector selector;
    for (const Json expression : term["matchLabelExpressions"].Items()) {
      Requirement& requirement = selector.emplace_back(Requirement{.key = expression["key"].String()});
      for (const Json value : expression["values"].Items()) requirement.values.push_back(value.String());
    }
    if (!selector.empty()) reach.push_back(std::move(selector));
  }
  return reach;
}

}  // namespace

std::string ReadId(Json metadata) {
  const absl::string_view space = metadata["namespace"].Text();
  return absl::StrCat(space, space.empty() ? "" : "/", metadata["name"].Text());
}

Claim ReadClaim(Json object) {
  const Json metadata = object["metadata"];
  const Json spec = object["spec"];
  std::string problem;
  Claim claim{.id = ReadId(metadata),
              .space = metadata["namespace"].String(),
              .name = metadata["name"].String(),
              .uid = metadata["uid"].String(),
              .resource_version = metadata["resourceVersion"].String(),
              .wants = ReadTraits(object, spec["resources"]["requests"]["storage"]),
              .selector = ReadLabelSelector(spec["selector"], &problem),
              .volume = spec["volumeName"].String(),
              .selected_node = metadata["annotations"][kSelectedNodeAnnotation].String()};
  claim.bound = !claim.volume.empty() && metadata["annotations"]["pv.kubernetes.io/bind-completed"].present();
  for (const Json owner : metadata["ownerReferences"].Items()) {
    if (owner["controller"].Bool()) claim.controller_uid = owner["uid"].String();
  }
  if (metadata["deletionTimestamp"].present()) {
    claim.defect = "is being deleted";
  } else if (object["status"]["phase"].Text() == "Lost") {
    claim.defect = "has lost its volume";
  } else if (!claim.bound && !problem.empty()) {
    claim.defect = absl::StrCat("has a selector that cannot be read: ", problem);
  }
  return claim;
}

Volume ReadVolume(Json object) {
  const Json metadata = object["metadata"];
  const Json spec = object["spec"];
  Volume volume{.id = ReadId(metadata),
                .resource_version = metadata["resourceVersion"].String(),
                .has = ReadTraits(object, spec["capacity"]["storage"]),
                .labels = ReadLabels(metadata["labels"]),
                .available = object["status"]["phase"].Text() == "Available",
                .deleting = metadata["deletionTimestamp"].present(),
                .affinity = ReadAffinity(spec["nodeAffinity"]["required"])};
  volume.zones = ZonesOf(volume.labels);
  if (const Json claim = spec["claimRef"]; claim.present()) {
    volume.claim = absl::StrCat(claim["namespace"].Text(), "/", claim["name"].Text());
    volume.claim_uid = claim["uid"].String();
  }
  if (const Json csi = spec["csi"]; csi.present()) {
    volume.attach_token = AttachToken(csi["driver"].Text(), csi["volumeHandle"].Text());
  } else if (const InTreePlugin* plugin = FindPluginOf(spec)) {
    volume.attach_token = AttachToken(*plugin, spec);
    volume.plugin = std::string(plugin->name);
    volume.migrated_affinity = MigrateAffinity(*plugin, volume.affinity, volume.labels);
  }
  return volume;
}

StorageClass ReadStorageClass(Json object) {
  const absl::string_view provisioner = object["provisioner"].Text();
  return {.id = ReadId(object["metadata"]),
          .provisioner = provisioner == "kubernetes.io/no-provisioner" ? "" : std::string(provisioner),
          .waits_for_consumer = object["volumeBindingMode"].Text() == "WaitForFirstConsumer",
          .allowed = ReadAllowedTopologies(object["allowedTopologies"])};
}

CsiNode ReadCsiNode(Json object) {
  const Json migrated = object["metadata"]["annotations"]["storage.alpha.kubernetes.io/migrated-plugins"];
  CsiNode node{.id = ReadId(object["metadata"]),
               .migrated_plugins = absl::StrSplit(migrated.Text(), ',', absl::SkipEmpty())};
  for (const Json driver : object["spec"]["drivers"].Items()) {
    if (const Json count = driver["allocatable"]["count"]; count.present()) {
      node.attach_limits.emplace_back(AttachPool(driver["name"].Text()),
                                      std::clamp<int64_t>(count.Int(), 0, UINT32_MAX));
    }
  }
  return node;
}

CsiDriver ReadCsiDriver(Json object) {
  return {.id = ReadId(object["metadata"]), .reports_capacity = object["spec"]["storageCapacity"].Bool()};
}

Capacity ReadStorageCapacity(Json object) {
  const Json largest = object["maximumVolumeSize"];
  Capacity capacity{.id = ReadId(object["metadata"]),
                    .storage_class = object["storageClassName"].String(),
                    .largest_volume = ReadBytes(largest.present() ? largest : object["capacity"])};
  std::string problem;
  Selector nodes = ReadLabelSelector(object["nodeTopology"], &problem);
  if (object["nodeTopology"].present() && problem.empty()) capacity.reach.push_back(std::move(nodes));
  return capacity;
}

Attachment ReadAttachment(Json object) {
  return {.id = ReadId(object["metadata"]),
          .node = object["spec"]["nodeName"].String(),
          .volume = object["spec"]["source"]["persistentVolumeName"].String()};
}

}  // namespace berth::k8shim
