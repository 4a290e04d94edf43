#include "k8shim/volumes/zones.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "k8shim/translate/matching.h"

namespace berth::k8shim {
namespace {

using enum Requirement::Operator;

constexpr const char* kZone = "topology.kubernetes.io/zone";
constexpr const char* kRegion = "topology.kubernetes.io/region";
constexpr const char* kBetaZone = "failure-domain.beta.kubernetes.io/zone";
constexpr const char* kBetaRegion = "failure-domain.beta.kubernetes.io/region";

// None if the label is absent or malformed.
std::vector<std::string> ValuesOf(const Labels& labels, const char* key) {
  const std::string* text = FindLabel(labels, key);
  if (text == nullptr) return {};
  std::vector<std::string> values = absl::StrSplit(*text, "__");
  if (std::ranges::any_of(values, &std::string::empty)) values.clear();
  return values;
}

// Returns whether the key was there.
bool RenameKey(Reach& reach, const char* from, absl::string_view to) {
  bool found = false;
  for (Selector& selector : reach) {
    for (Requirement& requirement : selector) {
      if (requirement.key != from) continue;
      requirement.key = std::string(to);
      found = true;
    }
  }
  return found;
}

}  // namespace

Reach ZonesOf(const Labels& volume_labels) {
  Reach reach = Everywhere();
  Selector unlabelled;
  for (const auto& [key, beta_key] : {std::pair(kZone, kBetaZone), std::pair(kRegion, kBetaRegion)}) {
    if (const auto values = ValuesOf(volume_labels, key); !values.empty()) {
      reach = Intersect(reach, {Selector{Requirement{key, kIn, values}}});
    }
    if (const auto values = ValuesOf(volume_labels, beta_key); !values.empty()) {
      reach = Intersect(reach, {Selector{Requirement{beta_key, kIn, values}},
                                Selector{Requirement{beta_key, kDoesNotExist}, Requirement{key, kIn, values}}});
    }
    unlabelled.push_back({key, kDoesNotExist});
    unlabelled.push_back({beta_key, kDoesNotExist});
  }
  if (!IsEverywhere(reach)) reach.push_back(std::move(unlabelled));
  return reach;
}

Reach MigrateAffinity(const InTreePlugin& plugin, Reach affinity, const Labels& volume_labels) {
  if (plugin.zone_key.empty() || RenameKey(affinity, kZone, plugin.zone_key)) return affinity;
  if (!RenameKey(affinity, kBetaZone, plugin.zone_key)) {
    const bool beta = FindLabel(volume_labels, kZone) == nullptr;
    const std::vector<std::string> zones = ValuesOf(volume_labels, beta ? kBetaZone : kZone);
    if (zones.empty()) return affinity;
    affinity = Intersect(affinity, {Selector{Requirement{std::string(plugin.zone_key), kIn, zones}}});
    if (!beta) return affinity;
  }
  RenameKey(affinity, kBetaRegion, kRegion);
  return affinity;
}

}  // namespace berth::k8shim
