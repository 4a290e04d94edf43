#include "k8shim/translate/write_rules.h"

#include "k8shim/translate/rules.h"

namespace berth::k8shim {
namespace {

const char* NameOf(Requirement::Operator op) {
  using enum Requirement::Operator;
  switch (op) {
    case kNotIn:
      return "NotIn";
    case kExists:
      return "Exists";
    case kDoesNotExist:
      return "DoesNotExist";
    case kGreaterThan:
      return "Gt";
    case kLessThan:
      return "Lt";
    case kIn:
      break;
  }
  return "In";
}

const char* NameOf(Effect effect) {
  switch (effect) {
    case Effect::kNoSchedule:
      return "NoSchedule";
    case Effect::kNoExecute:
      return "NoExecute";
    case Effect::kPreferNoSchedule:
      return "PreferNoSchedule";
    case Effect::kAny:
      break;
  }
  return "";
}

void WriteTexts(const char* field, const std::vector<std::string>& texts, JsonWriter& json) {
  json.Key(field).BeginArray();
  for (const std::string& text : texts) json.String(text);
  json.EndArray();
}

// `key` replaces those of the requirements, unless it is null.
void WriteRequirements(const char* field, const Selector& requirements, const char* key, JsonWriter& json) {
  json.Key(field).BeginArray();
  for (const Requirement& requirement : requirements) {
    json.BeginObject().Key("key").String(key != nullptr ? absl::string_view(key) : requirement.key);
    json.Key("operator").String(NameOf(requirement.op));
    WriteTexts("values", requirement.values, json);
    json.EndObject();
  }
  json.EndArray();
}

void WriteSelector(const char* field, const std::optional<Selector>& selector, JsonWriter& json) {
  if (!selector) return;
  WriteRequirements("matchExpressions", *selector, nullptr, json.Key(field).BeginObject());
  json.EndObject();
}

void WriteNodeAffinity(const std::vector<NodeTerm>& terms, JsonWriter& json) {
  json.Key("nodeAffinity").BeginObject().Key(kRequired).BeginObject().Key("nodeSelectorTerms").BeginArray();
  for (const NodeTerm& term : terms) {
    WriteRequirements("matchExpressions", term.labels, nullptr, json.BeginObject());
    WriteRequirements("matchFields", term.names, "metadata.name", json);
    json.EndObject();
  }
  // The list may not be empty, and an empty term matches no node either.
  if (terms.empty()) json.BeginObject().EndObject();
  json.EndArray().EndObject().EndObject();
}

void WriteAntiAffinity(const std::vector<PodTerm>& terms, JsonWriter& json) {
  json.Key("podAntiAffinity").BeginObject().Key(kRequired).BeginArray();
  for (const PodTerm& term : terms) {
    json.BeginObject().Key("topologyKey").String(term.topology_key);
    WriteSelector("labelSelector", term.labels, json);
    WriteSelector("namespaceSelector", term.namespace_selector, json);
    WriteTexts("namespaces", term.namespaces, json);
    json.EndObject();
  }
  json.EndArray().EndObject();
}

void WriteSpread(const Spread& spread, JsonWriter& json) {
  json.BeginObject().Key("topologyKey").String(spread.topology_key).Key("whenUnsatisfiable").String("DoNotSchedule");
  json.Key("maxSkew").Int(spread.max_skew == 0 ? 1 : spread.max_skew);
  if (spread.min_domains > 0) json.Key("minDomains").Int(spread.min_domains);
  if (spread.ignores_node_selection) json.Key("nodeAffinityPolicy").String("Ignore");
  if (spread.honours_taints) json.Key("nodeTaintsPolicy").String("Honor");
  WriteSelector("labelSelector", spread.labels, json);
  json.EndObject();
}

}  // namespace

void WriteRules(const Constraints& rules, JsonWriter& json) {
  json.Key("nodeSelector").BeginObject();
  for (const auto& [key, value] : rules.node_selector) json.Key(key).String(value);
  json.EndObject().Key("tolerations").BeginArray();
  for (const Toleration& toleration : rules.tolerations) {
    json.BeginObject().Key("key").String(toleration.key).Key("effect").String(NameOf(toleration.effect));
    if (toleration.any_value) {
      json.Key("operator").String("Exists");
    } else {
      json.Key("value").String(toleration.value);
    }
    json.EndObject();
  }
  json.EndArray().Key("affinity").BeginObject();
  if (rules.node_affinity) WriteNodeAffinity(*rules.node_affinity, json);
  if (!rules.anti_affinity.empty()) WriteAntiAffinity(rules.anti_affinity, json);
  json.EndObject().Key("topologySpreadConstraints").BeginArray();
  for (const Spread& spread : rules.spread) WriteSpread(spread, json);
  json.EndArray();
}

}  // namespace berth::k8shim
