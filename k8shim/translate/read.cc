#include "k8shim/translate/read.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "k8shim/translate/request.h"
#include "k8shim/translate/rules.h"

namespace berth::k8shim {
namespace {

constexpr absl::string_view kApplicationKey = "berth.dev/application";

int64_t ReadTime(Json text) {
  absl::Time time;
  if (!absl::ParseTime(absl::RFC3339_full, text.Text(), &time, nullptr)) return 0;
  return std::max<int64_t>(absl::ToUnixNanos(time), 0);
}

std::string ReadApplication(Json metadata, const std::string& space) {
  for (const absl::string_view source : {"labels", "annotations"}) {
    const absl::string_view name = metadata[source][kApplicationKey].Text();
    if (!name.empty()) return absl::StrCat(space, "/", name);
  }
  for (const Json owner : metadata["ownerReferences"].Items()) {
    if (owner["controller"].Bool()) return absl::StrCat(space, "/", owner["kind"].Text(), "/", owner["name"].Text());
  }
  return absl::StrCat(space, "/Pod/", metadata["name"].Text());
}

void ReadOwnerOfBound(Json metadata, Pod& pod) {
  const Json annotations = metadata["annotations"];
  const absl::string_view recorded = annotations[kBoundApplicationAnnotation].Text();
  const bool trusted = absl::StartsWith(recorded, pod.space + "/") && recorded.size() <= kMaxNameBytes;
  pod.application = trusted ? std::string(recorded) : ReadApplication(metadata, pod.space);
  if (pod.application.size() > kMaxNameBytes) pod.application = absl::StrCat(pod.space, "/Pod/", pod.name);
  const absl::string_view user = annotations[kBoundUserAnnotation].Text();
  if (user.size() <= kMaxNameBytes) pod.user = std::string(user);
}

std::shared_ptr<const Condition> MakeCondition(std::string reason, std::string message) {
  return std::make_shared<Condition>(Condition{std::move(reason), std::move(message)});
}

std::shared_ptr<const Condition> ReadCondition(Json status) {
  for (const Json condition : status["conditions"].Items()) {
    if (condition["type"].Text() == "PodScheduled" && condition["status"].Text() == "False") {
      return MakeCondition(condition["reason"].String(), condition["message"].String());
    }
  }
  return nullptr;
}

std::shared_ptr<const Condition> FindObstacle(Json spec, const Request& request, const std::string& application) {
  if (!request.problem.empty()) return MakeCondition(kReasonRejected, request.problem);
  if (request.resources.size() > kMaxResources) {
    return MakeCondition(kReasonRejected, absl::StrCat("The pod requests ", request.resources.size(),
                                                       " kinds of resource; the most is ", kMaxResources, "."));
  }
  if (application.size() > kMaxNameBytes) {
    return MakeCondition(kReasonRejected, absl::StrCat("The application id is longer than ", kMaxNameBytes,
                                                       " bytes. Set a shorter ", kApplicationKey, "."));
  }
  const std::string rule = FindUnsupportedRule(spec);
  if (rule.empty()) return nullptr;
  return MakeCondition(kReasonUnsupported, absl::StrCat("Berth does not support this pod's ", rule, "."));
}

}  // namespace

std::optional<Pod> ReadPod(Json object, const std::vector<std::string>& scheduler_names) {
  const Json metadata = object["metadata"];
  const Json spec = object["spec"];
  const absl::string_view phase = object["status"]["phase"].Text();
  if (phase == "Succeeded" || phase == "Failed") return std::nullopt;
  const bool ours = absl::c_linear_search(scheduler_names, spec["schedulerName"].Text());
  const absl::string_view node = spec["nodeName"].Text();
  if (node.empty() && (!ours || metadata["deletionTimestamp"].present() || !spec["schedulingGates"].Items().empty())) {
    return std::nullopt;
  }

  Pod pod{.uid = metadata["uid"].String(),
          .space = metadata["namespace"].String(),
          .name = metadata["name"].String(),
          .node = std::string(node),
          .create_time = ReadTime(metadata["creationTimestamp"]),
          .priority = static_cast<int32_t>(spec["priority"].Int()),
          .labels = std::make_shared<Labels>(ReadLabels(metadata["labels"]))};
  if (pod.uid.empty() || pod.name.empty()) return std::nullopt;
  Request request = EffectiveRequest(object);
  Shape shape;
  if (pod.bound()) {
    pod.node_owned = metadata["annotations"]["kubernetes.io/config.mirror"].present();
    if (ours && !pod.node_owned) ReadOwnerOfBound(metadata, pod);
    std::vector<PodTerm> terms = ReadAntiAffinity(spec, pod.space);
    if (!terms.empty()) pod.anti_affinity = std::make_shared<std::vector<PodTerm>>(std::move(terms));
  } else {
    shape.constraints = ReadConstraints(spec);
    pod.application = ReadApplication(metadata, pod.space);
    pod.resource_version = metadata["resourceVersion"].String();
    pod.condition = ReadCondition(object["status"]);
    pod.obstacle = FindObstacle(spec, request, pod.application);
    // It may be edited so while its binding is on the way, and must then still be fit to send.
    if (pod.application.size() > kMaxNameBytes) pod.application = absl::StrCat(pod.space, "/Pod/", pod.name);
  }
  shape.request = std::move(request.resources);
  pod.shape = std::make_shared<Shape>(std::move(shape));
  return pod;
}

Node ReadNode(Json object) {
  const Json metadata = object["metadata"];
  return {.uid = metadata["uid"].String(),
          .name = metadata["name"].String(),
          .allocatable = ReadCapacity(object["status"]["allocatable"]),
          .labels = ReadLabels(metadata["labels"]),
          .taints = ReadTaints(object["spec"]),
          .cordoned = object["spec"]["unschedulable"].Bool()};
}

}  // namespace berth::k8shim
