#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "k8shim/volumes/interests.h"
#include "k8shim/volumes/objects.h"
#include "k8shim/volumes/table.h"

namespace berth::k8shim {

// How an unbound claim gets its volume.
struct Choice {
  std::string claim;
  std::string claim_uid;
  std::string volume;  // Empty if one is to be provisioned for the node.
  std::string node;
};

// The storage objects that the API server has shown, and the choices that it may not show yet. Not thread-safe.
class Storage {
 public:
  // `on_change` hears the topics of each change while that is being made, so it must not look at the storage.
  explicit Storage(std::function<void(Topic)> on_change);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  Table<Claim> claims;
  Table<Volume> volumes;
  Table<StorageClass> classes;
  Table<CsiNode> csi_nodes;
  Table<CsiDriver> drivers;
  Table<Capacity> capacities;
  Table<Attachment> attachments;

  // A choice stands until each pod that has made it has dropped it.
  void Hold(const Choice& choice);
  void Drop(const Choice& choice);
  // Null if there is none.
  [[nodiscard]] const Choice* FindChoice(absl::string_view claim) const;

  // Those that are neither meant nor chosen for any claim.
  [[nodiscard]] std::vector<const Volume*> FreeVolumes(absl::string_view storage_class) const;
  [[nodiscard]] std::vector<const Volume*> VolumesNaming(absl::string_view claim) const { return claimed_.Of(claim); }
  [[nodiscard]] std::vector<const Capacity*> CapacitiesOf(absl::string_view storage_class) const {
    return capacities_by_class_.Of(storage_class);
  }
  [[nodiscard]] std::vector<const Attachment*> AttachmentsOf(absl::string_view node) const {
    return attachments_by_node_.Of(node);
  }
  // Whether a CSI driver does the plugin's work on that node.
  [[nodiscard]] bool IsMigrated(const std::string& plugin, absl::string_view node) const;

 private:
  struct HeldChoice {
    Choice choice;
    int holders = 0;
  };

  void OnVolume(const Volume& volume, bool arrives);
  void Announce(const Choice& choice);

  const std::function<void(Topic)> on_change_;
  Groups<Volume> free_;     // By class.
  Groups<Volume> claimed_;  // By claim.
  Groups<Capacity> capacities_by_class_;
  Groups<Attachment> attachments_by_node_;
  absl::flat_hash_map<std::string, HeldChoice> choices_;  // By claim.
  absl::flat_hash_map<std::string, std::string> chosen_;  // The claim of each chosen volume.
};

}  // namespace berth::k8shim
