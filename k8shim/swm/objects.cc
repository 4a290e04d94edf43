#include "k8shim/swm/objects.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "k8shim/swm/kinds.h"
#include "k8shim/translate/mobility.h"

namespace berth::k8shim::swm {
namespace {

Json FindCondition(Json status, absl::string_view type, absl::string_view value) {
  for (const Json condition : status["conditions"].Items()) {
    if (condition["type"].Text() == type && condition["status"].Text() == value) return condition;
  }
  return {};
}

OwnedPod::Phase ReadPhase(Json status) {
  using enum OwnedPod::Phase;
  const absl::string_view phase = status["phase"].Text();
  // A pod that was told to stop may well exit with 0, but has not done its work.
  if (phase == "Succeeded") return FindCondition(status, "DisruptionTarget", "True").present() ? kFailed : kSucceeded;
  return phase == "Failed" ? kFailed : phase == "Running" ? kRunning : kPending;
}

}  // namespace

Group ReadGroup(Json json) {
  Group group{ReadMetadata(json)};
  if (int64_t stated = 0; absl::SimpleAtoi(json["spec"]["minMember"].Literal(), &stated) && stated > 0) {
    group.min_member = stated;
  }
  group.status = json["status"].Literal();
  return group;
}

Application ReadApplication(Json json) {
  const Json metadata = json["metadata"];
  Application application{
      ReadMetadata(json), metadata["labels"][kGroupLabel].String(), json["spec"].Literal(),
      absl::StrSplit(metadata["annotations"][kStoppedPodsAnnotation].Text(), absl::ByAnyChar(", "), absl::SkipEmpty())};
  application.status = json["status"].Literal();
  application.orphaning = application.deleting && std::ranges::any_of(metadata["finalizers"].Items(),
                                                                      [](Json it) { return it.Text() == "orphan"; });
  return application;
}

OwnedPod ReadOwnedPod(Json json) {
  const Json annotations = json["metadata"]["annotations"];
  const Json status = json["status"];
  OwnedPod pod{ReadMetadata(json),
               annotations[kWorkloadAnnotation].String(),
               annotations[kRevisionAnnotation].String(),
               json["spec"]["nodeName"].String(),
               ReadPhase(status),
               json["metadata"]["labels"][kRoleLabel].Text() == kActiveRole};
  const Json cause = pod.finished() ? status : FindCondition(status, "PodScheduled", "False");
  pod.trouble = cause[cause["message"].present() ? "message" : "reason"].String();
  return pod;
}

std::string EnsembleOfGroup(const std::string& space, const std::string& group) {
  return absl::StrCat(space, "/", kGroupKind.name, "/", group);
}

std::string EnsembleOf(const Application& application) {
  if (!application.group.empty()) return EnsembleOfGroup(application.space, application.group);
  return absl::StrCat(application.space, "/", kApplicationKind.name, "/", application.name);
}

}  // namespace berth::k8shim::swm
