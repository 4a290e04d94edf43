#include "k8shim/migration/workloads.h"

#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/json_writer.h"
#include "k8shim/migration/names.h"
#include "k8shim/migration/requests.h"
#include "k8shim/translate/json.h"
#include "k8shim/translate/mobility.h"

namespace berth::k8shim::migration {
namespace {

using TextMap = std::map<absl::string_view, absl::string_view>;

constexpr absl::string_view kVariablePrefix = "BERTH_HANDOVER_";

// An empty value among `ours` removes the key.
void WriteMerged(JsonWriter& json, absl::string_view field, const Labels& theirs, const TextMap& ours) {
  json.Key(field).BeginObject();
  for (const auto& [key, value] : theirs) {
    if (!ours.contains(key)) json.Key(key).String(value);
  }
  for (const auto& [key, value] : ours) {
    if (!value.empty()) json.Key(key).String(value);
  }
  json.EndObject();
}

void WriteMember(JsonWriter& json, absl::string_view key, Json value) {
  if (value.is_string()) {
    json.Key(key).String(value.Text());
  } else if (value.present()) {
    json.Key(key).Raw(value.Literal());
  }
}

JsonWriter& BeginVariable(JsonWriter& json, absl::string_view name) {
  return json.BeginObject().Key("name").String(absl::StrCat(kVariablePrefix, name));
}

void WriteContainer(JsonWriter& json, Json container, const Blueprint& blueprint, bool standby) {
  json.BeginObject();
  for (const auto& [key, value] : container.Members()) {
    if (key != "env") WriteMember(json, key, value);
  }
  json.Key("env").BeginArray();
  BeginVariable(json, "ROLE").Key("value").String(standby ? kStandbyRole : kActiveRole).EndObject();
  BeginVariable(json, "POD_UID").Key("valueFrom").BeginObject().Key("fieldRef").BeginObject();
  json.Key("fieldPath").String("metadata.uid").EndObject().EndObject().EndObject();
  BeginVariable(json, "SECRET").Key("valueFrom").BeginObject().Key("secretKeyRef").BeginObject();
  json.Key("name").String(SecretName(blueprint.ensemble, blueprint.workload)).Key("key").String(kSecretKey);
  json.EndObject().EndObject().EndObject();
  for (const Json variable : container["env"].Items()) {
    if (variable.is_object() && !absl::StartsWith(variable["name"].Text(), kVariablePrefix))
      json.Raw(variable.Literal());
  }
  json.EndArray().EndObject();
}

void WriteLiveSpec(JsonWriter& json, const Blueprint& blueprint, bool standby) {
  const JsonDocument spec(blueprint.spec);
  json.BeginObject();
  for (const auto& [key, value] : spec.root().Members()) {
    if (key != "containers" && key != "initContainers") {
      WriteMember(json, key, value);
      continue;
    }
    json.Key(key).BeginArray();
    for (const Json container : value.Items()) WriteContainer(json, container, blueprint, standby);
    json.EndArray();
  }
  json.EndObject();
}

}  // namespace

std::string PodManifest(const Blueprint& blueprint, const CopyMarks& marks) {
  JsonWriter json;
  json.BeginObject().Key("apiVersion").String("v1").Key("kind").String("Pod").Key("metadata").BeginObject();
  json.Key("namespace").String(blueprint.space).Key("name").String(marks.name.empty() ? blueprint.name : marks.name);
  WriteMerged(json, "labels", blueprint.labels, {{kRoleLabel, marks.standby ? kStandbyRole : kActiveRole}});
  WriteMerged(json, "annotations", blueprint.annotations,
              {{kEnsembleAnnotation, blueprint.ensemble},
               {kWorkloadAnnotation, blueprint.workload},
               {kRevisionAnnotation, blueprint.revision},
               {kMadeByAnnotation, marks.migration_uid}});
  json.Key("ownerReferences").BeginArray().Raw(blueprint.owner_reference).EndArray().EndObject().Key("spec");
  if (blueprint.quality == Quality::kLive) {
    WriteLiveSpec(json, blueprint, marks.standby);
  } else {
    json.Raw(blueprint.spec);
  }
  return json.EndObject().Take();
}

ApiRequest CreatePodRequest(const Blueprint& blueprint, const CopyMarks& marks) {
  return {.verb = Verb::kPost,
          .path = ApiPath({"api", "v1", "namespaces", blueprint.space, "pods"}),
          .body = PodManifest(blueprint, marks),
          .timeout = kWriteTimeout};
}

std::string FindLiveObjection(const Pod& pod, const Storage& storage) {
  if (pod.copy == nullptr) return "it is not a workload of an Application";
  if (pod.copy->host_network) return "it uses the host's network";
  if (pod.copy->handover_port == 0) return absl::StrCat("no container has a port named ", kHandoverPortName);
  for (const ClaimUse& use : pod.claims) {
    if (use.ephemeral) continue;
    const Claim* claim = storage.claims.Find(absl::StrCat(pod.space, "/", use.name));
    if (claim != nullptr && (claim->wants.access_modes & (kReadWriteMany | kReadOnlyMany)) == 0) {
      return absl::StrCat("two pods cannot both mount claim ", use.name,
                          ", which is neither ReadWriteMany nor ReadOnlyMany");
    }
  }
  return "";
}

}  // namespace berth::k8shim::migration
