#include "k8shim/gangs/stand_in_pod.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/json_writer.h"
#include "common/quantity.h"
#include "k8shim/translate/write_rules.h"

namespace berth::k8shim {
namespace {

void WriteMetadata(const Gang& gang, const GroupSpec& group, absl::string_view name, JsonWriter& json) {
  json.Key("metadata").BeginObject().Key("name").String(name).Key("labels").BeginObject();
  json.Key(kStandInLabel).String("true");
  if (group.labels != nullptr) {
    for (const auto& [key, value] : *group.labels) {
      // A driver would take it for an executor.
      if (key != kStandInLabel && !absl::StartsWith(key, "spark-")) json.Key(key).String(value);
    }
  }
  json.EndObject().Key("annotations").BeginObject().Key("berth.dev/stands-in-for").String(gang.id).EndObject();
  // With a controller of its own, no other adopts it for its labels.
  json.Key("ownerReferences").BeginArray().BeginObject().Key("apiVersion").String("v1").Key("kind").String("Pod");
  json.Key("name").String(gang.speaker()->name).Key("uid").String(gang.speaker()->uid).Key("controller").Bool(true);
  json.EndObject().EndArray().EndObject();
}

void WriteContainer(const Resources& request, const std::string& image, JsonWriter& json) {
  json.BeginObject().Key("name").String("stand-in").Key("image").String(image).Key("resources").BeginObject();
  for (const char* kind : {"requests", "limits"}) {
    json.Key(kind).BeginObject();
    for (const auto& [name, amount] : request) {
      if (name != "pods") json.Key(name).String(FormatAmount(name, amount));
    }
    json.EndObject();
  }
  // What the restricted Pod Security level asks for.
  json.EndObject()
      .Key("securityContext")
      .Raw(R"({"runAsNonRoot":true,"allowPrivilegeEscalation":false,)"
           R"("capabilities":{"drop":["ALL"]},"seccompProfile":{"type":"RuntimeDefault"}})");
  json.EndObject();
}

}  // namespace

ApiRequest CreateStandInRequest(const Gang& gang, const GroupSpec& group, absl::string_view name,
                                const std::string& image) {
  const Shape& shape = group.shape != nullptr ? *group.shape : *(*gang.members.rbegin())->shape;
  JsonWriter json;
  json.BeginObject().Key("apiVersion").String("v1").Key("kind").String("Pod");
  WriteMetadata(gang, group, name, json);
  json.Key("spec").BeginObject().Key("schedulerName").String(kStandInScheduler).Key("restartPolicy").String("Never");
  json.Key("automountServiceAccountToken").Bool(false).Key("terminationGracePeriodSeconds").Int(0);
  WriteRules(shape.constraints, json);
  json.Key("containers").BeginArray();
  WriteContainer(shape.request, image, json);
  return {.verb = Verb::kPost,
          .path = ApiPath({"api", "v1", "namespaces", gang.space, "pods"}),
          .body = json.EndArray().EndObject().EndObject().Take()};
}

ApiRequest MarkUnschedulableRequest(absl::string_view space, absl::string_view name, const std::string& uid,
                                    const std::string& gang) {
  JsonWriter json;
  json.BeginObject().Key("metadata").BeginObject().Key("uid").String(uid).EndObject();
  json.Key("status").BeginObject().Key("conditions").BeginArray().BeginObject();
  json.Key("type").String("PodScheduled").Key("status").String("False").Key("reason").String(kReasonUnschedulable);
  json.Key("message").String(absl::StrCat("It stands in for a member of gang ", gang, ", which needs more nodes."));
  return {.verb = Verb::kStrategicMergePatch,
          .path = ApiPath({"api", "v1", "namespaces", space, "pods", name, "status"}),
          .body = json.EndObject().EndArray().EndObject().EndObject().Take()};
}

ApiRequest DeleteStandInRequest(absl::string_view space, absl::string_view name, const std::string& uid) {
  JsonWriter json;
  json.BeginObject().Key("preconditions").BeginObject().Key("uid").String(uid).EndObject().EndObject();
  return {
      .verb = Verb::kDelete, .path = ApiPath({"api", "v1", "namespaces", space, "pods", name}), .body = json.Take()};
}

}  // namespace berth::k8shim
