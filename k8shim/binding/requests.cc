#include "k8shim/binding/requests.h"

#include "absl/strings/match.h"
#include "common/json_writer.h"
#include "k8shim/translate/gang_marks.h"
#include "k8shim/translate/json.h"

namespace berth::k8shim {
namespace {

constexpr absl::Duration kTimeout = absl::Seconds(15);

// Admission comes before storage, so such a request has had no effect, whichever code the webhook chose.
bool StoppedByWebhook(const ApiResult& result) {
  return result.outcome == ApiResult::Outcome::kAnswered &&
         (absl::StartsWith(result.message, "admission webhook \"") ||
          absl::StrContains(result.message, "failed calling webhook"));
}

bool NotTried(const ApiResult& result) {
  return result.outcome == ApiResult::Outcome::kNotSent || result.code == http::kTooManyRequests;
}

// A group's name may hold any separator. Empty for no groups.
std::string GroupsAsJson(const std::vector<std::string>& groups) {
  if (groups.empty()) return "";
  JsonWriter json;
  json.BeginArray();
  for (const std::string& group : groups) json.String(group);
  return json.EndArray().Take();
}

}  // namespace

ApiRequest BindRequest(const Pod& pod, const Placement& placement) {
  JsonWriter json;
  json.BeginObject().Key("apiVersion").String("v1").Key("kind").String("Binding");
  json.Key("metadata").BeginObject().Key("name").String(pod.name).Key("uid").String(pod.uid);
  json.Key("annotations").BeginObject();
  if (!placement.queue.empty()) json.Key(kBoundQueueAnnotation).String(placement.queue);
  if (!placement.application.empty()) json.Key(kBoundApplicationAnnotation).String(placement.application);
  if (!placement.user.empty()) json.Key(kBoundUserAnnotation).String(placement.user);
  // Also when there are none, to replace what a copied manifest may carry.
  json.Key(kBoundGroupsAnnotation).String(GroupsAsJson(placement.groups));
  if (!placement.originator.empty()) json.Key(kBoundOriginatorAnnotation).String(placement.originator);
  if (pod.gang_annotations != nullptr) json.Key(kBoundGangStartAnnotation).String(placement.gang_start);
  json.EndObject().EndObject();
  json.Key("target").BeginObject().Key("kind").String("Node").Key("name").String(placement.node).EndObject();
  json.EndObject();
  return {.verb = Verb::kPost,
          .path = ApiPath({"api", "v1", "namespaces", pod.space, "pods", pod.name, "binding"}),
          .body = json.Take(),
          .timeout = kTimeout};
}

BindOutcome ClassifyBind(const ApiResult& result) {
  if (result.ok()) return BindOutcome::kBound;
  if (StoppedByWebhook(result)) return BindOutcome::kRefused;
  if (NotTried(result)) return BindOutcome::kNotTried;
  if (result.MayHaveCommitted() || result.code == http::kRequestTimeout) return BindOutcome::kAmbiguous;
  return result.code == http::kConflict ? BindOutcome::kConflict : BindOutcome::kRefused;
}

ApiRequest ReadRequest(const Pod& pod) {
  return {.path = ApiPath({"api", "v1", "namespaces", pod.space, "pods", pod.name}), .timeout = kTimeout};
}

ReadOutcome ClassifyRead(const ApiResult& result, const Placement& placement) {
  if (result.code == http::kNotFound) return ReadOutcome::kUnbindable;
  if (!result.ok()) {
    return NotTried(result) || result.MayHaveCommitted() ? ReadOutcome::kNoAnswer : ReadOutcome::kNotShown;
  }
  const JsonDocument document(result.body);
  const Json metadata = document.root()["metadata"];
  if (metadata["uid"].Text().empty()) return ReadOutcome::kNoAnswer;
  if (metadata["uid"].Text() != placement.uid) return ReadOutcome::kUnbindable;
  const absl::string_view node = document.root()["spec"]["nodeName"].Text();
  if (node == placement.node) return ReadOutcome::kBound;
  return node.empty() && !metadata["deletionTimestamp"].present() ? ReadOutcome::kNotShown : ReadOutcome::kUnbindable;
}

}  // namespace berth::k8shim
