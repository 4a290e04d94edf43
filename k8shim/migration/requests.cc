#include "k8shim/migration/requests.h"

#include <utility>

#include "common/json_writer.h"
#include "k8shim/translate/mobility.h"

namespace berth::k8shim::migration {
namespace {

std::string CollectionOf(const Record& record) {
  return ApiPath({"apis", "berth.dev", "v1alpha1", "namespaces", record.space, "migrations"});
}

std::string PathOf(const Record& record) { return CollectionOf(record) + ApiPath({record.name}); }

std::string PodPath(const std::string& space, const std::string& name) {
  return ApiPath({"api", "v1", "namespaces", space, "pods", name});
}

ApiRequest Request(Verb verb, std::string path, std::string body = "") {
  return {.verb = verb, .path = std::move(path), .body = std::move(body), .timeout = kWriteTimeout};
}

std::string DeleteOptions(const std::string& uid, bool force) {
  JsonWriter json;
  json.BeginObject();
  if (!uid.empty()) json.Key("preconditions").BeginObject().Key("uid").String(uid).EndObject();
  if (force) json.Key("gracePeriodSeconds").Int(0);
  return json.EndObject().Take();
}

}  // namespace

std::string MigrationsPath() { return ApiPath({"apis", "berth.dev", "v1alpha1", "migrations"}); }

ApiRequest CreateRecordRequest(const Record& record) {
  JsonWriter json;
  json.BeginObject().Key("apiVersion").String(kApiVersion).Key("kind").String("Migration");
  json.Key("metadata").BeginObject().Key("name").String(record.name);
  json.Key("labels").BeginObject().Key(kAutomaticLabel).String("true").EndObject();
  json.Key("finalizers").BeginArray().String(kFinalizer).EndArray().EndObject();
  json.Key("spec").BeginObject().Key("pod").String(record.pod).EndObject().EndObject();
  return Request(Verb::kPost, CollectionOf(record), json.Take());
}

ApiRequest GetRecordRequest(const Record& record) { return Request(Verb::kGet, PathOf(record)); }

ApiRequest DeleteRecordRequest(const Record& record) {
  return Request(Verb::kDelete, PathOf(record), DeleteOptions(record.uid, false));
}

ApiRequest StatusRequest(const Record& record, const Status& status) {
  JsonWriter json;
  json.BeginObject().Key("metadata").BeginObject().Key("resourceVersion").String(record.version).EndObject();
  json.Key("status").Raw(StatusJson(status)).EndObject();
  return Request(Verb::kMergePatch, PathOf(record) + "/status", json.Take());
}

ApiRequest FinalizerRequest(const Record& record, bool wanted) {
  JsonWriter json;
  json.BeginObject().Key("metadata").BeginObject().Key("resourceVersion").String(record.version);
  json.Key("finalizers").BeginArray();
  for (const std::string& finalizer : record.finalizers) {
    if (finalizer != kFinalizer) json.String(finalizer);
  }
  if (wanted) json.String(kFinalizer);
  return Request(Verb::kMergePatch, PathOf(record), json.EndArray().EndObject().EndObject().Take());
}

ApiRequest GetPodRequest(const std::string& space, const std::string& name) {
  return Request(Verb::kGet, PodPath(space, name));
}

ApiRequest DeletePodRequest(const std::string& space, const PodName& pod, bool force) {
  return Request(Verb::kDelete, PodPath(space, pod.name), DeleteOptions(pod.uid, force));
}

ApiRequest RoleRequest(const Pod& pod, absl::string_view role) {
  JsonWriter json;
  json.BeginObject().Key("metadata").BeginObject().Key("uid").String(pod.uid);
  json.Key("labels").BeginObject().Key(kRoleLabel).String(role).EndObject().EndObject().EndObject();
  return Request(Verb::kMergePatch, PodPath(pod.space, pod.name), json.Take());
}

}  // namespace berth::k8shim::migration
