#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "k8shim/translate/objects.h"
#include "k8shim/volumes/storage.h"

namespace berth::k8shim {

// Where an unbound WaitForFirstConsumer claim can get a volume. Valid until the storage changes.
class Supply {
 public:
  Supply(const Storage& storage, const Claim& claim, const StorageClass& storage_class);

  [[nodiscard]] const Claim& claim() const { return *claim_; }
  [[nodiscard]] bool has_volumes() const { return !volumes_.empty(); }
  [[nodiscard]] bool provisions_everywhere() const { return IsEverywhere(provisioning_); }

  // The nodes that will do if no other claim competes for its volumes. Nothing if all will.
  [[nodiscard]] std::optional<std::vector<NodeTerm>> Nodes() const;

  // The smallest volume that the node reaches and that is not `taken`, or null.
  [[nodiscard]] const Volume* FindVolume(const Node& node, absl::Span<const Choice> taken) const;
  [[nodiscard]] bool CanProvision(const Node& node) const;

 private:
  void Offer(const Volume* volume);

  const Claim* claim_;
  std::vector<const Volume*> volumes_;  // The smallest first.
  // Places in `volumes_`. Local volumes are listed by host, which spares a look at each for every node.
  absl::flat_hash_map<absl::string_view, std::vector<size_t>> by_host_;
  std::vector<size_t> not_local_;
  Reach provisioning_;
  std::string selected_node_;
};

// Gives each claim in turn a volume of its own on the node, or else has one provisioned. Returns the first claim for
// which neither works, or null.
const Claim* ChooseVolumes(absl::Span<const Supply> supplies, const Node& node, std::vector<Choice>& choices);

}  // namespace berth::k8shim
