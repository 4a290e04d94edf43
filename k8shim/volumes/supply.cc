#include "k8shim/volumes/supply.h"

#include <algorithm>

#include "k8shim/translate/matching.h"

namespace berth::k8shim {
namespace {

constexpr absl::string_view kHostname = "kubernetes.io/hostname";

// What holds even for a volume that names the claim.
bool IsUsable(const Volume& volume, const VolumeTraits& wants) {
  return !volume.deleting && volume.has.storage_class == wants.storage_class && volume.has.bytes >= wants.bytes &&
         volume.has.block == wants.block && volume.has.attributes_class == wants.attributes_class;
}

bool Suits(const Volume& volume, const Claim& claim) {
  return IsUsable(volume, claim.wants) && (claim.wants.access_modes & ~volume.has.access_modes) == 0 &&
         Matches(claim.selector, volume.labels);
}

const Volume* FindVolumeMeantFor(const Storage& storage, const Claim& claim) {
  for (const Volume* volume : storage.VolumesNaming(claim.id)) {
    if (volume->IsMeantFor(claim) && IsUsable(*volume, claim.wants)) return volume;
  }
  return nullptr;
}

Reach FindProvisioning(const Storage& storage, const Claim& claim, const StorageClass& storage_class) {
  if (storage_class.provisioner.empty()) return {};
  const CsiDriver* driver = storage.drivers.Find(storage_class.provisioner);
  if (driver == nullptr || !driver->reports_capacity) return storage_class.allowed;
  std::vector<const Reach*> with_room;
  for (const Capacity* capacity : storage.CapacitiesOf(storage_class.id)) {
    if (capacity->largest_volume >= claim.wants.bytes) with_room.push_back(&capacity->reach);
  }
  return Intersect(storage_class.allowed, Compact(with_room));
}

// The hosts outside which the volume has no reach, or null.
const std::vector<std::string>* FindHosts(const Volume& volume) {
  if (volume.affinity.size() != 1) return nullptr;
  for (const Requirement& it : volume.affinity.front()) {
    if (it.key == kHostname && it.op == Requirement::Operator::kIn) return &it.values;
  }
  return nullptr;
}

}  // namespace

Supply::Supply(const Storage& storage, const Claim& claim, const StorageClass& storage_class)
    : claim_(&claim), selected_node_(claim.selected_node) {
  const Choice* choice = storage.FindChoice(claim.id);
  if (choice != nullptr && !choice->volume.empty()) {
    if (const Volume* chosen = storage.volumes.Find(choice->volume)) Offer(chosen);
    selected_node_.clear();
    return;
  }
  if (choice != nullptr) selected_node_ = choice->node;
  if (selected_node_.empty()) {
    // The volume controller binds the claim to this one, wherever the pod goes.
    if (const Volume* meant = FindVolumeMeantFor(storage, claim)) {
      Offer(meant);
      return;
    }
    std::vector<const Volume*> suitable = storage.FreeVolumes(storage_class.id);
    std::erase_if(suitable, [&](const Volume* volume) { return !Suits(*volume, claim); });
    std::ranges::stable_sort(suitable, {}, [](const Volume* volume) { return volume->has.bytes; });
    for (const Volume* volume : suitable) Offer(volume);
  }
  provisioning_ = FindProvisioning(storage, claim, storage_class);
}

std::optional<std::vector<NodeTerm>> Supply::Nodes() const {
  std::vector<const Reach*> sources = {&provisioning_};
  for (const Volume* volume : volumes_) sources.push_back(&volume->affinity);
  Reach reach = Compact(sources);
  if (selected_node_.empty() && IsEverywhere(reach)) return std::nullopt;
  std::vector<NodeTerm> terms;
  for (Selector& selector : reach) {
    NodeTerm& term = terms.emplace_back(NodeTerm{.labels = std::move(selector)});
    if (!selected_node_.empty()) term.names.push_back({.values = {selected_node_}});
  }
  return terms;
}

const Volume* Supply::FindVolume(const Node& node, absl::Span<const Choice> taken) const {
  const auto first_usable = [&](const std::vector<size_t>& places) {
    const auto place = std::ranges::find_if(places, [&](size_t it) {
      const Volume& volume = *volumes_[it];
      return Reaches(volume.affinity, node.labels) &&
             std::ranges::find(taken, volume.id, &Choice::volume) == taken.end();
    });
    return place == places.end() ? volumes_.size() : *place;
  };
  size_t best = first_usable(not_local_);
  if (const std::string* host = FindLabel(node.labels, kHostname)) {
    if (const auto local = by_host_.find(*host); local != by_host_.end())
      best = std::min(best, first_usable(local->second));
  }
  return best == volumes_.size() ? nullptr : volumes_[best];
}

bool Supply::CanProvision(const Node& node) const {
  return (selected_node_.empty() || selected_node_ == node.name) && Reaches(provisioning_, node.labels);
}

void Supply::Offer(const Volume* volume) {
  if (const std::vector<std::string>* hosts = FindHosts(*volume)) {
    for (const std::string& host : *hosts) by_host_[host].push_back(volumes_.size());
  } else {
    not_local_.push_back(volumes_.size());
  }
  volumes_.push_back(volume);
}

const Claim* ChooseVolumes(absl::Span<const Supply> supplies, const Node& node, std::vector<Choice>& choices) {
  for (const Supply& supply : supplies) {
    const Volume* volume = supply.FindVolume(node, choices);
    if (volume == nullptr && !supply.CanProvision(node)) return &supply.claim();
    choices.push_back({supply.claim().id, supply.claim().uid, volume == nullptr ? "" : volume->id, node.name});
  }
  return nullptr;
}

}  // namespace berth::k8shim
