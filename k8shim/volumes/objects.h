#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "k8shim/translate/constraints.h"
#include "k8shim/volumes/reach.h"

// What the shim keeps of storage objects. An `id` is the object's name, after "<namespace>/" if it has one.
namespace berth::k8shim {

inline constexpr const char* kSelectedNodeAnnotation = "volume.kubernetes.io/selected-node";

enum AccessMode : uint8_t { kReadWriteOnce = 1, kReadOnlyMany = 2, kReadWriteMany = 4, kReadWriteOncePod = 8 };

// What a claim asks for, or a volume has.
struct VolumeTraits {
  std::string storage_class;
  std::string attributes_class;
  int64_t bytes = 0;
  uint8_t access_modes = 0;
  bool block = false;

  friend bool operator==(const VolumeTraits&, const VolumeTraits&) = default;
};

// A PersistentVolumeClaim.
struct Claim {
  std::string id;
  std::string space;
  std::string name;
  std::string uid;
  std::string resource_version;
  std::string controller_uid;
  VolumeTraits wants;
  Selector selector;
  std::string volume;
  bool bound = false;  // The volume controller has finished, which `volume` alone does not show.
  std::string selected_node;
  std::string defect;  // Why no pod can start with it, as in "is being deleted".

  friend bool operator==(const Claim&, const Claim&) = default;
};

// A PersistentVolume.
struct Volume {
  std::string id;
  std::string resource_version;
  VolumeTraits has;
  Labels labels;
  bool available = false;
  bool deleting = false;
  std::string claim;      // The id in its claimRef.
  std::string claim_uid;  // Empty if any claim with that id will do.
  Reach affinity;
  Reach zones;  // By its zone and region labels.
  std::optional<Token> attach_token;
  // For an in-tree volume: its plugin, and its affinity on the nodes where a CSI driver has taken over.
  std::string plugin;
  Reach migrated_affinity;

  [[nodiscard]] bool is_free() const { return available && !deleting && claim.empty(); }
  [[nodiscard]] bool IsMeantFor(const Claim& it) const {
    return claim == it.id && (claim_uid.empty() || claim_uid == it.uid);
  }

  friend bool operator==(const Volume&, const Volume&) = default;
};

struct StorageClass {
  std::string id;
  std::string provisioner;  // Empty if it has none.
  bool waits_for_consumer = false;
  Reach allowed;

  friend bool operator==(const StorageClass&, const StorageClass&) = default;
};

struct CsiNode {
  std::string id;
  std::vector<std::pair<std::string, uint32_t>> attach_limits;  // By pool.
  std::vector<std::string> migrated_plugins;

  friend bool operator==(const CsiNode&, const CsiNode&) = default;
};

struct CsiDriver {
  std::string id;
  bool reports_capacity = false;

  friend bool operator==(const CsiDriver&, const CsiDriver&) = default;
};

// A CSIStorageCapacity.
struct Capacity {
  std::string id;
  std::string storage_class;
  int64_t largest_volume = 0;
  Reach reach;

  friend bool operator==(const Capacity&, const Capacity&) = default;
};

// A VolumeAttachment.
struct Attachment {
  std::string id;
  std::string node;
  std::string volume;

  friend bool operator==(const Attachment&, const Attachment&) = default;
};

}  // namespace berth::k8shim
