#include "k8shim/volumes/needs.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "k8shim/translate/pod_volumes.h"
#include "k8shim/volumes/supply.h"

namespace berth::k8shim {
namespace {

struct BoundClaim {
  const Claim* claim;
  const Volume* volume;
};

struct Claims {
  std::string obstacle;
  std::vector<BoundClaim> bound;
  std::vector<Supply> unbound;  // The smallest first.
};

std::string IdOf(const Pod& pod, const ClaimUse& use) { return absl::StrCat(pod.space, "/", use.name); }

std::string Subject(const Claim& claim) { return absl::StrCat("claim ", claim.id); }

std::string Unsuited(const Node& node, const Claim& claim) {
  return absl::StrCat("node ", node.name, " does not suit ", Subject(claim));
}

// Returns what is wrong with the claim, or else adds it to `claims`.
std::string AddClaim(const Storage& storage, const Pod& pod, const ClaimUse& use, Claims& claims, Topics& topics) {
  topics.emplace_back(About::kClaim, IdOf(pod, use));
  const Claim* claim = storage.claims.Find(topics.back().second);
  if (claim == nullptr) return use.ephemeral ? "has yet to be created for its ephemeral volume" : "does not exist";
  if (!claim->defect.empty()) return claim->defect;
  if (use.ephemeral && claim->controller_uid != pod.uid) return "does not belong to this pod";
  if (claim->bound) {
    topics.emplace_back(About::kVolume, claim->volume);
    const Volume* volume = storage.volumes.Find(claim->volume);
    if (volume == nullptr) return absl::StrCat("is bound to the volume ", claim->volume, ", which does not exist");
    claims.bound.push_back({claim, volume});
    return "";
  }
  const std::string& class_name = claim->wants.storage_class;
  if (!claim->volume.empty() || class_name.empty()) return "is not bound yet";
  topics.emplace_back(About::kClass, class_name);
  const StorageClass* storage_class = storage.classes.Find(class_name);
  if (storage_class == nullptr)
    return absl::StrCat("is not bound, and its storage class ", class_name, " does not exist");
  if (!storage_class->waits_for_consumer) return "is not bound yet";
  topics.emplace_back(About::kSupply, class_name);
  topics.emplace_back(About::kDriver, storage_class->provisioner);
  claims.unbound.emplace_back(storage, *claim, *storage_class);
  return "";
}

Claims FindClaims(const Storage& storage, const Pod& pod, Topics& topics) {
  Claims claims;
  for (const ClaimUse& use : pod.claims) {
    if (const std::string defect = AddClaim(storage, pod, use, claims, topics); !defect.empty()) {
      return {.obstacle = FitName(absl::StrCat("claim ", IdOf(pod, use), " ", defect))};
    }
  }
  std::ranges::stable_sort(claims.unbound, {}, [](const Supply& supply) { return supply.claim().wants.bytes; });
  return claims;
}

void AddTerms(const Reach& reach, const std::vector<Requirement>& names, std::vector<NodeTerm>& terms) {
  for (const Selector& selector : reach) terms.push_back({selector, names});
}

template <typename Predicate>
std::vector<std::string> NodesWhere(const Cache& cache, Topics& topics, Predicate holds) {
  topics.emplace_back(About::kNodes, "");
  std::vector<std::string> names;
  for (const auto& [name, node] : cache.nodes()) {
    if (holds(node)) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

void RequireBound(const Storage& storage, const Cache& cache, const BoundClaim& bound, Needs& needs, Topics& topics) {
  const Volume& volume = *bound.volume;
  const auto require = [&](const Reach& reach) {
    if (IsEverywhere(reach)) return;
    AddTerms(reach, {}, needs.requirements.emplace_back(NodeRequirement{Subject(*bound.claim)}).terms);
  };
  require(volume.zones);
  if (volume.plugin.empty() || volume.migrated_affinity == volume.affinity) {
    require(volume.affinity);
    return;
  }
  const std::vector<std::string> unmigrated =
      NodesWhere(cache, topics, [&](const Node& node) { return !storage.IsMigrated(volume.plugin, node.name); });
  if (unmigrated.empty() || unmigrated.size() == cache.nodes().size()) {
    require(unmigrated.empty() ? volume.migrated_affinity : volume.affinity);
    return;
  }
  std::vector<NodeTerm>& terms = needs.requirements.emplace_back(NodeRequirement{Subject(*bound.claim)}).terms;
  AddTerms(volume.affinity, {Requirement{"", Requirement::Operator::kIn, unmigrated}}, terms);
  AddTerms(volume.migrated_affinity, {Requirement{"", Requirement::Operator::kNotIn, unmigrated}}, terms);
}

// Whether each of these claims gets a volume depends on what the others take, which no selector can say.
void RequireRivals(const Cache& cache, const std::vector<Supply>& rivals, Needs& needs, Topics& topics) {
  if (std::ranges::all_of(rivals, &Supply::provisions_everywhere)) return;
  std::vector<Choice> choices;
  std::vector<std::string> names = NodesWhere(cache, topics, [&](const Node& node) {
    choices.clear();
    return ChooseVolumes(rivals, node, choices) == nullptr;
  });
  const auto append_id = [](std::string* text, const Supply& supply) { text->append(supply.claim().id); };
  NodeRequirement requirement{FitName(absl::StrCat("claims ", absl::StrJoin(rivals, " and ", append_id)))};
  if (!names.empty()) requirement.terms.push_back({.names = {Requirement{.values = std::move(names)}}});
  needs.requirements.push_back(std::move(requirement));
}

void RequireUnbound(const Supply& supply, Needs& needs) {
  if (auto terms = supply.Nodes()) needs.requirements.push_back({Subject(supply.claim()), *std::move(terms)});
}

std::optional<Token> FindAttachToken(const Storage& storage, const Claim& claim, Topics& topics) {
  if (!claim.volume.empty()) {
    topics.emplace_back(About::kVolume, claim.volume);
    if (const Volume* volume = storage.volumes.Find(claim.volume)) return volume->attach_token;
  }
  topics.emplace_back(About::kClass, claim.wants.storage_class);
  const StorageClass* storage_class = storage.classes.Find(claim.wants.storage_class);
  if (storage_class == nullptr || storage_class->provisioner.empty()) return std::nullopt;
  const InTreePlugin* plugin = FindPluginNamed(storage_class->provisioner);
  return AttachToken(plugin != nullptr ? plugin->driver : storage_class->provisioner, "for " + Subject(claim));
}

}  // namespace

std::vector<Token> FindClaimTokens(const Storage& storage, const Pod& pod, Topics& topics) {
  std::vector<Token> tokens;
  for (const ClaimUse& use : pod.claims) {
    topics.emplace_back(About::kClaim, IdOf(pod, use));
    const Claim* claim = storage.claims.Find(topics.back().second);
    if (claim == nullptr || (use.ephemeral && claim->controller_uid != pod.uid)) continue;
    if ((claim->wants.access_modes & kReadWriteOncePod) != 0) {
      tokens.push_back({.name = Subject(*claim), .use = Token::Use::kExclusive});
    }
    if (std::optional<Token> token = FindAttachToken(storage, *claim, topics)) tokens.push_back(*std::move(token));
  }
  return tokens;
}

Needs FindNeeds(const Storage& storage, const Cache& cache, const Pod& pod, Topics& topics) {
  Claims claims = FindClaims(storage, pod, topics);
  Needs needs{.obstacle = std::move(claims.obstacle)};
  for (const BoundClaim& bound : claims.bound) RequireBound(storage, cache, bound, needs, topics);
  std::map<std::string, std::vector<Supply>> rivals_by_class;
  for (Supply& supply : claims.unbound) {
    if (supply.has_volumes()) {
      std::vector<Supply>& rivals = rivals_by_class[supply.claim().wants.storage_class];
      rivals.push_back(std::move(supply));
    } else {
      RequireUnbound(supply, needs);
    }
  }
  for (const auto& [storage_class, rivals] : rivals_by_class) {
    if (rivals.size() == 1) {
      RequireUnbound(rivals.front(), needs);
    } else {
      RequireRivals(cache, rivals, needs, topics);
    }
  }
  return needs;
}

VolumePlan PlanVolumes(const Storage& storage, const Pod& pod, const Node& node) {
  Topics ignored;
  const Claims claims = FindClaims(storage, pod, ignored);
  VolumePlan plan{.objection = claims.obstacle};
  for (const auto& [claim, volume] : claims.bound) {
    if (!IsInReach(storage, *volume, node) || !Reaches(volume->zones, node.labels)) return {Unsuited(node, *claim)};
  }
  if (const Claim* unmet = ChooseVolumes(claims.unbound, node, plan.choices)) return {Unsuited(node, *unmet)};
  return plan;
}

std::string FindVolumeObjection(const Storage& storage, const Pod& pod, const Node& node) {
  Topics ignored;
  const Claims claims = FindClaims(storage, pod, ignored);
  if (!claims.unbound.empty()) return absl::StrCat(Subject(claims.unbound.front().claim()), " is not bound");
  for (const auto& [claim, volume] : claims.bound) {
    if (!IsInReach(storage, *volume, node)) return Unsuited(node, *claim);
  }
  return claims.obstacle;
}

bool IsInReach(const Storage& storage, const Volume& volume, const Node& node) {
  const bool migrated = !volume.plugin.empty() && storage.IsMigrated(volume.plugin, node.name);
  return Reaches(migrated ? volume.migrated_affinity : volume.affinity, node.labels);
}

NodeTokens FindNodeTokens(const Storage& storage, const std::string& node, Topics& topics) {
  const CsiNode* csi_node = storage.csi_nodes.Find(node);
  if (csi_node == nullptr || csi_node->attach_limits.empty()) return {};
  NodeTokens tokens{.limits = csi_node->attach_limits};
  for (const Attachment* attachment : storage.AttachmentsOf(node)) {
    topics.emplace_back(About::kVolume, attachment->volume);
    const Volume* volume = storage.volumes.Find(attachment->volume);
    if (volume != nullptr && volume->attach_token) tokens.held.push_back(*volume->attach_token);
  }
  return tokens;
}

}  // namespace berth::k8shim
