#include "k8shim/volumes/storage.h"

#include "absl/algorithm/container.h"
#include "common/check.h"

namespace berth::k8shim {

Storage::Storage(std::function<void(Topic)> on_change)
    : claims([this](const Claim& claim, bool /*arrives*/) { on_change_({About::kClaim, claim.id}); }),
      volumes(std::bind_front(&Storage::OnVolume, this)),
      classes([this](const StorageClass& it, bool /*arrives*/) { on_change_({About::kClass, it.id}); }),
      csi_nodes([this](const CsiNode& node, bool /*arrives*/) {
        on_change_({About::kNodeTokens, node.id});
        if (!node.migrated_plugins.empty()) on_change_({About::kNodes, ""});
      }),
      drivers([this](const CsiDriver& driver, bool /*arrives*/) { on_change_({About::kDriver, driver.id}); }),
      capacities([this](const Capacity& capacity, bool arrives) {
        capacities_by_class_.Note(capacity.storage_class, capacity, arrives);
        on_change_({About::kSupply, capacity.storage_class});
      }),
      attachments([this](const Attachment& attachment, bool arrives) {
        attachments_by_node_.Note(attachment.node, attachment, arrives);
        on_change_({About::kNodeTokens, attachment.node});
      }),
      on_change_(std::move(on_change)) {}

void Storage::Hold(const Choice& choice) {
  HeldChoice& held = choices_[choice.claim];
  if (held.holders++ > 0) return;
  held.choice = choice;
  if (!choice.volume.empty()) chosen_[choice.volume] = choice.claim;
  Announce(choice);
}

void Storage::Drop(const Choice& choice) {
  const auto held = choices_.find(choice.claim);
  Check(held != choices_.end(), "a dropped choice was held");
  if (--held->second.holders > 0) return;
  chosen_.erase(held->second.choice.volume);
  Announce(held->second.choice);
  choices_.erase(held);
}

const Choice* Storage::FindChoice(absl::string_view claim) const {
  const auto held = choices_.find(claim);
  return held == choices_.end() ? nullptr : &held->second.choice;
}

std::vector<const Volume*> Storage::FreeVolumes(absl::string_view storage_class) const {
  std::vector<const Volume*> found = free_.Of(storage_class);
  std::erase_if(found, [this](const Volume* volume) { return chosen_.contains(volume->id); });
  return found;
}

bool Storage::IsMigrated(const std::string& plugin, absl::string_view node) const {
  const CsiNode* csi_node = csi_nodes.Find(node);
  return csi_node != nullptr && absl::c_linear_search(csi_node->migrated_plugins, plugin);
}

void Storage::OnVolume(const Volume& volume, bool arrives) {
  on_change_({About::kVolume, volume.id});
  if (volume.is_free()) {
    free_.Note(volume.has.storage_class, volume, arrives);
    on_change_({About::kSupply, volume.has.storage_class});
  } else if (!volume.claim.empty()) {
    claimed_.Note(volume.claim, volume, arrives);
    on_change_({About::kClaim, volume.claim});
  }
  if (const auto chosen = chosen_.find(volume.id); chosen != chosen_.end()) on_change_({About::kClaim, chosen->second});
}

void Storage::Announce(const Choice& choice) {
  on_change_({About::kClaim, choice.claim});
  const Volume* volume = volumes.Find(choice.volume);
  if (volume != nullptr && volume->is_free()) on_change_({About::kSupply, volume->has.storage_class});
}

}  // namespace berth::k8shim
