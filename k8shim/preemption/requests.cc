#include "k8shim/preemption/requests.h"

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "common/json_writer.h"

namespace berth::k8shim {
namespace {

constexpr absl::Duration kTimeout = absl::Seconds(15);

}  // namespace

ApiRequest NominationRequest(const Pod& pod, const std::string& node) {
  JsonWriter json;
  json.BeginObject().Key("metadata").BeginObject().Key("uid").String(pod.uid).EndObject();
  json.Key("status").BeginObject().Key("nominatedNodeName").String(node).EndObject().EndObject();
  return {.verb = Verb::kStrategicMergePatch,
          .path = ApiPath({"api", "v1", "namespaces", pod.space, "pods", pod.name, "status"}),
          .body = json.Take(),
          .timeout = kTimeout};
}

ApiRequest EvictionRequest(const Pod& pod, bool dry_run) {
  JsonWriter json;
  json.BeginObject().Key("apiVersion").String("policy/v1").Key("kind").String("Eviction");
  json.Key("metadata").BeginObject().Key("name").String(pod.name).EndObject();
  json.Key("deleteOptions").BeginObject().Key("preconditions").BeginObject().Key("uid").String(pod.uid);
  json.EndObject().EndObject().EndObject();
  ApiRequest request = {.verb = Verb::kPost,
                        .path = ApiPath({"api", "v1", "namespaces", pod.space, "pods", pod.name, "eviction"}),
                        .body = json.Take(),
                        .timeout = kTimeout};
  if (dry_run) request.query.emplace_back("dryRun", "All");
  return request;
}

EvictionOutcome ClassifyEviction(const ApiResult& result) {
  using enum EvictionOutcome;
  if (result.ok()) return kAccepted;
  if (result.outcome != ApiResult::Outcome::kAnswered) return kTryAgain;
  if (absl::c_linear_search(result.causes, "DisruptionBudget")) return kOverBudget;
  // A webhook may choose any code.
  if (absl::StartsWith(result.message, "admission webhook \"")) return kRefused;
  if (result.code == http::kNotFound) return kGone;
  // After a 409 for another UID, the watch soon shows the victim gone. A 500 is what overlapping budgets get.
  return result.code == http::kRequestTimeout || result.code == http::kConflict ||
                 result.code == http::kTooManyRequests || result.code > http::kServerError
             ? kTryAgain
             : kRefused;
}

}  // namespace berth::k8shim
