#include "k8shim/translate/pod_rules.h"

#include <algorithm>
#include <array>
#include <map>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "k8shim/translate/matching.h"
#include "k8shim/translate/request.h"
#include "k8shim/translate/rules.h"

namespace berth::k8shim {
namespace {

constexpr int64_t kMaxWeight = 100;
constexpr int64_t kMaxPortNumber = 65535;

constexpr std::array<absl::string_view, 3> kReplicaControllers = {"ReplicaSet", "StatefulSet", "ReplicationController"};
constexpr std::array<absl::string_view, 3> kPerPodLabels = {"statefulset.kubernetes.io/pod-name",
                                                            "apps.kubernetes.io/pod-index", "controller-revision-hash"};

void NoteProblem(absl::string_view rule, absl::string_view cause, std::string& problem) {
  if (problem.empty() && !cause.empty()) problem = absl::StrCat("The pod's ", rule, " cannot be read: ", cause, ".");
}

std::optional<Selector> ReadSelector(Json json, absl::string_view rule, std::string& problem) {
  if (!json.present()) return std::nullopt;
  std::string cause;
  Selector selector = ReadLabelSelector(json, &cause);
  NoteProblem(rule, cause, problem);
  return selector;
}

PodTerm ReadPodTerm(Json json, absl::string_view rule, std::string& problem) {
  PodTerm term{.labels = ReadSelector(json["labelSelector"], rule, problem),
               .namespace_selector = ReadSelector(json["namespaceSelector"], rule, problem),
               .topology_key = json["topologyKey"].String()};
  for (const Json name : json["namespaces"].Items()) term.namespaces.push_back(name.String());
  return term;
}

std::vector<PodTerm> ReadRequiredTerms(Json rules, absl::string_view rule, std::string& problem) {
  std::vector<PodTerm> terms;
  for (const Json json : rules[kRequired].Items()) terms.push_back(ReadPodTerm(json, rule, problem));
  return terms;
}

int32_t ReadWeight(Json json) { return static_cast<int32_t>(std::clamp<int64_t>(json["weight"].Int(), 0, kMaxWeight)); }

void ReadPreferredTerms(Json rules, int sign, absl::string_view rule, Weighted<PodTerm>& terms, std::string& problem) {
  for (const Json json : rules[kPreferred].Items()) {
    PodTerm term = ReadPodTerm(json["podAffinityTerm"], rule, problem);
    if (term.labels && ReadWeight(json) > 0) terms.emplace_back(sign * ReadWeight(json), std::move(term));
  }
}

Weighted<NodeTerm> ReadPreferredNodes(Json rules, std::string& problem) {
  Weighted<NodeTerm> terms;
  for (const Json json : rules[kPreferred].Items()) {
    const Json preference = json["preference"];
    if (std::optional<NodeTerm> term = ReadNodeTerm(preference)) {
      if (ReadWeight(json) > 0) terms.emplace_back(ReadWeight(json), *std::move(term));
    } else if (!preference["matchExpressions"].Items().empty() || !preference["matchFields"].Items().empty()) {
      NoteProblem("preferred node affinity", "a term has a requirement that is not valid", problem);
    }
  }
  return terms;
}

uint32_t ReadCount(Json json) { return static_cast<uint32_t>(std::clamp<int64_t>(json.Int(), 0, UINT32_MAX)); }

Spread ReadSpread(Json json, const Labels& labels, std::string& problem) {
  Spread spread{.labels = ReadSelector(json["labelSelector"], "topology spread", problem),
                .topology_key = json["topologyKey"].String(),
                .max_skew = ReadCount(json["maxSkew"]),
                .min_domains = ReadCount(json["minDomains"]),
                .ignores_node_selection = json["nodeAffinityPolicy"].Text() == "Ignore",
                .honours_taints = json["nodeTaintsPolicy"].Text() == "Honor"};
  if (!spread.labels) return spread;
  // The API server has merged these already, unless the pod dates from before 1.34.
  for (const Json key : json["matchLabelKeys"].Items()) {
    const std::string* value = FindLabel(labels, key.Text());
    if (value == nullptr) continue;
    Requirement same{key.String(), Requirement::Operator::kIn, {*value}};
    if (!absl::c_linear_search(*spread.labels, same)) spread.labels->push_back(std::move(same));
  }
  // Unlike in affinity, an empty selector counts nothing.
  if (spread.labels->empty()) spread.labels.reset();
  return spread;
}

// Replicas have their template's labels, so the pod's own select its siblings without a look at the controller.
std::vector<Spread> DefaultSpread(Json metadata, const Labels& labels) {
  const auto keeps_replicas = [](Json owner) {
    return owner["controller"].Bool() && absl::c_linear_search(kReplicaControllers, owner["kind"].Text());
  };
  if (std::ranges::none_of(metadata["ownerReferences"].Items(), keeps_replicas)) return {};
  Selector siblings;
  for (const auto& [key, value] : labels) {
    if (siblings.size() < kMaxLabels && !absl::c_linear_search(kPerPodLabels, key)) {
      siblings.push_back({key, Requirement::Operator::kIn, {value}});
    }
  }
  if (siblings.empty()) return {};
  std::vector<Spread> spread;
  for (const char* key : {"kubernetes.io/hostname", "topology.kubernetes.io/zone"}) {
    spread.push_back({.labels = siblings, .topology_key = key, .honours_taints = true, .by_default = true});
  }
  return spread;
}

void ReadPortsOf(Json container, std::vector<Port>& ports) {
  for (const Json json : container["ports"].Items()) {
    const int64_t number = json["hostPort"].Int();
    if (number < 1 || number > kMaxPortNumber) continue;
    const absl::string_view protocol = json["protocol"].Text();
    const absl::string_view address = json["hostIP"].Text();
    ports.push_back({static_cast<uint32_t>(number), protocol.empty() ? "TCP" : std::string(protocol),
                     address == "0.0.0.0" || address.size() > kMaxNameBytes ? "" : std::string(address)});
  }
}

std::vector<Port> ReadPorts(Json spec) {
  std::vector<Port> ports;
  for (const Json container : spec["containers"].Items()) ReadPortsOf(container, ports);
  for (const Json container : spec["initContainers"].Items()) {
    if (IsSidecar(container)) ReadPortsOf(container, ports);
  }
  return ports;
}

size_t CountParts(const std::optional<Selector>& selector) {
  size_t parts = 0;
  if (!selector) return parts;
  for (const Requirement& requirement : *selector) parts += 1 + requirement.values.size();
  return parts;
}

bool IsWithinLimits(const std::vector<PodTerm>& terms) {
  size_t parts = 0;
  for (const PodTerm& term : terms) {
    if (absl::c_any_of(term.namespaces, [](const std::string& name) { return name.size() > kMaxNameBytes; }))
      return false;
    parts += 1 + term.namespaces.size() + CountParts(term.labels) + CountParts(term.namespace_selector);
  }
  return terms.size() <= kMaxTerms && parts <= kMaxConstraintParts;
}

// One term for each topology key, which matches every pod that the given ones could.
std::vector<PodTerm> Widen(const std::vector<PodTerm>& terms) {
  std::map<std::string, bool> leaves_own_namespace;
  for (const PodTerm& term : terms) {
    leaves_own_namespace[term.topology_key] |= !term.namespaces.empty() || term.namespace_selector.has_value();
  }
  std::vector<PodTerm> wide;
  for (const auto& [key, leaves] : leaves_own_namespace) {
    if (wide.size() == kMaxTerms) break;
    wide.push_back({.labels = Selector(), .topology_key = key});
    if (leaves) wide.back().namespace_selector.emplace();
  }
  return wide;
}

bool AreNodeRulesModest(const Constraints& rules) {
  size_t entries = rules.node_selector.size() + rules.tolerations.size();
  size_t values = 0;
  const auto too_long = [](const std::string& text) { return text.size() > kMaxNameBytes; };
  for (const NodeTerm& term : rules.node_affinity.value_or(std::vector<NodeTerm>())) {
    for (const Selector* selector : {&term.labels, &term.names}) {
      for (const Requirement& requirement : *selector) {
        if (too_long(requirement.key) || absl::c_any_of(requirement.values, too_long)) return false;
        ++entries;
        values += requirement.values.size();
      }
    }
  }
  return entries <= kMaxTerms && values <= kMaxTerms;
}

}  // namespace

Constraints ReadRulesOfWaitingPod(Json metadata, Json spec, const Labels& labels, std::string& problem) {
  Constraints rules = ReadNodeRules(spec);
  if (const Json affinity = spec["affinity"]; affinity.present()) {
    const Json towards = affinity["podAffinity"];
    const Json away = affinity["podAntiAffinity"];
    rules.affinity = ReadRequiredTerms(towards, "pod affinity", problem);
    rules.anti_affinity = ReadRequiredTerms(away, "pod anti-affinity", problem);
    rules.preferred_nodes = ReadPreferredNodes(affinity["nodeAffinity"], problem);
    ReadPreferredTerms(towards, 1, "preferred pod affinity", rules.preferred_neighbours, problem);
    ReadPreferredTerms(away, -1, "preferred pod anti-affinity", rules.preferred_neighbours, problem);
  }
  const auto spread = spec["topologySpreadConstraints"].Items();
  for (const Json json : spread) {
    const bool soft = json["whenUnsatisfiable"].Text() == "ScheduleAnyway";
    (soft ? rules.preferred_spread : rules.spread).push_back(ReadSpread(json, labels, problem));
  }
  if (spread.empty()) rules.preferred_spread = DefaultSpread(metadata, labels);
  rules.ports = ReadPorts(spec);
  return rules;
}

Constraints ReadRulesOfBoundPod(Json spec) {
  std::string ignored;
  Constraints rules{.anti_affinity = ReadRequiredTerms(spec["affinity"]["podAntiAffinity"], "", ignored),
                    .ports = ReadPorts(spec)};
  // These match no pod, or no node has their key.
  std::erase_if(rules.anti_affinity, [](const PodTerm& term) {
    return !term.labels || term.topology_key.empty() || term.topology_key.size() > kMaxNameBytes;
  });
  if (!IsWithinLimits(rules.anti_affinity)) rules.anti_affinity = Widen(rules.anti_affinity);
  return rules;
}

Constraints ReadRulesOfBoundMember(Json spec) {
  Constraints bound = ReadRulesOfBoundPod(spec);
  Constraints rules = ReadNodeRules(spec);
  if (!AreNodeRulesModest(rules)) return bound;
  rules.anti_affinity = std::move(bound.anti_affinity);
  rules.ports = std::move(bound.ports);
  return rules;
}

}  // namespace berth::k8shim
