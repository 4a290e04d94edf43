#include "k8shim/translate/rules.h"

#include <algorithm>
#include <array>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "k8shim/translate/matching.h"
#include "k8shim/translate/request.h"

namespace berth::k8shim {
namespace {

using enum Requirement::Operator;

constexpr absl::string_view kRequired = "requiredDuringSchedulingIgnoredDuringExecution";

// Volumes that need a claim, can conflict on a node, or count against its attach limit.
constexpr std::array<absl::string_view, 10> kScheduledVolumes = {
    "persistentVolumeClaim", "ephemeral", "awsElasticBlockStore", "azureDisk", "cinder",
    "gcePersistentDisk",     "iscsi",     "portworxVolume",       "rbd",       "vsphereVolume"};

std::optional<Effect> ReadEffect(absl::string_view text) {
  if (text.empty()) return Effect::kAny;
  if (text == "NoSchedule") return Effect::kNoSchedule;
  if (text == "NoExecute") return Effect::kNoExecute;
  if (text == "PreferNoSchedule") return Effect::kPreferNoSchedule;
  return std::nullopt;
}

std::optional<Requirement> ReadRequirement(Json json) {
  Requirement requirement{.key = json["key"].String()};
  for (const Json value : json["values"].Items()) requirement.values.push_back(value.String());
  const absl::string_view op = json["operator"].Text();
  bool valid = false;
  if (op == "In" || op == "NotIn") {
    requirement.op = op == "In" ? kIn : kNotIn;
    valid = !requirement.values.empty();
  } else if (op == "Exists" || op == "DoesNotExist") {
    requirement.op = op == "Exists" ? kExists : kDoesNotExist;
    valid = requirement.values.empty();
  } else if (op == "Gt" || op == "Lt") {
    requirement.op = op == "Gt" ? kGreaterThan : kLessThan;
    int64_t bound = 0;
    valid = requirement.values.size() == 1 && absl::SimpleAtoi(requirement.values.front(), &bound);
  }
  if (!valid || requirement.key.empty()) return std::nullopt;
  return requirement;
}

bool IsLabelValue(const std::string& text) {
  constexpr size_t kMaxLabelValueBytes = 63;
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.'; };
  return text.empty() || (text.size() <= kMaxLabelValueBytes && absl::ascii_isalnum(text.front()) &&
                          absl::ascii_isalnum(text.back()) && std::ranges::all_of(text, allowed));
}

std::optional<NodeTerm> ReadNodeTerm(Json json) {
  NodeTerm term;
  for (const Json expression : json["matchExpressions"].Items()) {
    std::optional<Requirement> label = ReadRequirement(expression);
    if (!label || !std::ranges::all_of(label->values, IsLabelValue)) return std::nullopt;
    term.labels.push_back(*std::move(label));
  }
  for (const Json field : json["matchFields"].Items()) {
    std::optional<Requirement> name = ReadRequirement(field);
    if (!name || name->key != "metadata.name" || (name->op != kIn && name->op != kNotIn) || name->values.size() != 1) {
      return std::nullopt;
    }
    term.names.push_back(*std::move(name));
  }
  if (term.labels.empty() && term.names.empty()) return std::nullopt;
  return term;
}

std::vector<Toleration> ReadTolerations(Json list) {
  std::vector<Toleration> tolerations;
  for (const Json json : list.Items()) {
    const absl::string_view op = json["operator"].Text();
    const std::optional<Effect> effect = ReadEffect(json["effect"].Text());
    if (!effect || (!op.empty() && op != "Equal" && op != "Exists")) continue;
    tolerations.push_back({json["key"].String(), json["value"].String(), op == "Exists", *effect});
  }
  return tolerations;
}

int64_t FindHostPort(Json container) {
  for (const Json port : container["ports"].Items()) {
    if (port["hostPort"].Int() > 0) return port["hostPort"].Int();
  }
  return 0;
}

int64_t FindHostPortOfPod(Json spec) {
  for (const Json container : spec["containers"].Items()) {
    if (const int64_t port = FindHostPort(container); port > 0) return port;
  }
  for (const Json container : spec["initContainers"].Items()) {
    if (const int64_t port = FindHostPort(container); port > 0 && IsSidecar(container)) return port;
  }
  return 0;
}

}  // namespace

Labels ReadLabels(Json map) {
  const auto members = map.Members();
  Labels labels;
  labels.reserve(members.size());
  for (const auto& [key, value] : members) labels.emplace_back(key, value.Text());
  std::ranges::sort(labels);
  return labels;
}

Selector ReadLabelSelector(Json json) {
  Selector selector;
  for (const auto& [key, value] : ReadLabels(json["matchLabels"])) selector.push_back({key, kIn, {value}});
  for (const Json expression : json["matchExpressions"].Items()) {
    if (std::optional<Requirement> requirement = ReadRequirement(expression))
      selector.push_back(*std::move(requirement));
  }
  return selector;
}

std::vector<Taint> ReadTaints(Json node_spec) {
  std::vector<Taint> taints;
  for (const Json json : node_spec["taints"].Items()) {
    const Effect effect = ReadEffect(json["effect"].Text()).value_or(Effect::kAny);
    if (effect != Effect::kAny) taints.push_back({json["key"].String(), json["value"].String(), effect});
  }
  return taints;
}

Constraints ReadConstraints(Json pod_spec) {
  Constraints constraints{.node_selector = ReadLabels(pod_spec["nodeSelector"]),
                          .tolerations = ReadTolerations(pod_spec["tolerations"])};
  static const Taint kCordon{.key = "node.kubernetes.io/unschedulable", .effect = Effect::kNoSchedule};
  constraints.tolerates_cordon = Tolerates(constraints.tolerations, kCordon);
  if (const Json required = pod_spec["affinity"]["nodeAffinity"][kRequired]; required.present()) {
    std::vector<NodeTerm>& terms = constraints.node_affinity.emplace();
    for (const Json json : required["nodeSelectorTerms"].Items()) {
      if (std::optional<NodeTerm> term = ReadNodeTerm(json)) terms.push_back(*std::move(term));
    }
  }
  return constraints;
}

std::vector<PodTerm> ReadAntiAffinity(Json pod_spec, absl::string_view space) {
  std::vector<PodTerm> terms;
  for (const Json json : pod_spec["affinity"]["podAntiAffinity"][kRequired].Items()) {
    if (!json["labelSelector"].present()) continue;
    PodTerm& term = terms.emplace_back(PodTerm{.labels = ReadLabelSelector(json["labelSelector"])});
    for (const Json name : json["namespaces"].Items()) term.namespaces.push_back(name.String());
    if (json["namespaceSelector"].present()) {
      term.namespace_selector = ReadLabelSelector(json["namespaceSelector"]);
    } else if (term.namespaces.empty()) {
      term.namespaces.emplace_back(space);
    }
  }
  return terms;
}

std::string FindUnsupportedRule(Json pod_spec) {
  const Json affinity = pod_spec["affinity"];
  if (!affinity["podAffinity"][kRequired].Items().empty()) return "required pod affinity";
  if (!affinity["podAntiAffinity"][kRequired].Items().empty()) return "required pod anti-affinity";
  for (const Json spread : pod_spec["topologySpreadConstraints"].Items()) {
    if (spread["whenUnsatisfiable"].Text() != "ScheduleAnyway") {
      return absl::StrCat("topology spread with DoNotSchedule over ", spread["topologyKey"].Text());
    }
  }
  if (const int64_t port = FindHostPortOfPod(pod_spec); port > 0) return absl::StrCat("host port ", port);
  for (const Json volume : pod_spec["volumes"].Items()) {
    for (const absl::string_view kind : kScheduledVolumes) {
      if (volume[kind].present()) return absl::StrCat(kind, " volume \"", volume["name"].Text(), "\"");
    }
  }
  if (const auto claims = pod_spec["resourceClaims"].Items(); !claims.empty()) {
    return absl::StrCat("resource claim \"", claims.front()["name"].Text(), "\"");
  }
  return "";
}

}  // namespace berth::k8shim
