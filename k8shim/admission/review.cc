#include "k8shim/admission/review.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "common/json_writer.h"
#include "k8shim/admission/patch.h"
#include "k8shim/admission/stamp.h"
#include "k8shim/translate/json.h"

namespace berth::k8shim::admission {
namespace {

constexpr absl::string_view kApiVersion = "admission.k8s.io/v1";
constexpr size_t kMaxStampBytes = size_t{8} << 20;

size_t StampBytes(Json request) {
  constexpr size_t kOverhead = 512;
  return (request["userInfo"].Literal().size() + kOverhead) * request["object"]["spec"]["workloads"].Items().size();
}

// A pod that has chosen its node, or another scheduler, keeps that.
std::string Route(const Routing& routing, Json request) {
  const absl::string_view space = request["namespace"].Text();
  const Json spec = request["object"]["spec"];
  if (request["kind"]["kind"].Text() != "Pod" || request["operation"].Text() != "CREATE" || space == "kube-system" ||
      space == routing.own_namespace || !spec["nodeName"].Text().empty() ||
      spec["schedulerName"].Text() != "default-scheduler") {
    return "";
  }
  Patch patch;
  patch.Set("/spec/schedulerName", routing.scheduler);
  return patch.Take();
}

std::string Allow(absl::string_view uid, const std::string& patch) {
  JsonWriter json;
  json.BeginObject().Key("apiVersion").String(kApiVersion).Key("kind").String("AdmissionReview");
  json.Key("response").BeginObject().Key("uid").String(uid).Key("allowed").Bool(true);
  if (!patch.empty()) json.Key("patchType").String("JSONPatch").Key("patch").String(absl::Base64Escape(patch));
  return json.EndObject().EndObject().Take();
}

}  // namespace

HttpResponse Review(const Routing& routing, const HttpRequest& call) {
  const std::string path = absl::StrJoin(call.path, "/");
  if (path != "stamp" && path != "route") {
    return HttpResponse::Text(404, "not found: the routes are /stamp and /route\n");
  }
  if (call.method != "POST") {
    HttpResponse response = HttpResponse::Text(405, "only POST is allowed\n");
    response.headers.emplace_back("Allow", "POST");
    return response;
  }
  const JsonDocument review(call.body);
  const Json request = review.root()["request"];
  if (review.root()["apiVersion"].Text() != kApiVersion || request["uid"].Text().empty()) {
    return HttpResponse::Text(400, "the body must be an AdmissionReview of admission.k8s.io/v1 with a request.uid\n");
  }
  // The sender's names are repeated for each template, so a short request could ask for a huge answer.
  if (StampBytes(request) > kMaxStampBytes) {
    return HttpResponse::Text(413, "the stamps of so many workloads would take more than 8 MiB\n");
  }
  const std::string patch = path == "stamp" ? Stamp(request) : Route(routing, request);
  return HttpResponse::Json(200, Allow(request["uid"].Text(), patch));
}

}  // namespace berth::k8shim::admission
