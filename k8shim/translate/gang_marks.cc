#include "k8shim/translate/gang_marks.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "k8shim/translate/matching.h"
#include "k8shim/translate/placeholder.h"

namespace berth::k8shim {
namespace {

constexpr std::array kOtherMarks = {kBoundGangStartAnnotation,   kTaskGroupsAnnotation,  kTaskGroupNameAnnotation,
                                    kPolicyParametersAnnotation, kPodGroupLabel,         kVolcanoGroupAnnotation,
                                    kVolcanoOwnGroupAnnotation,  kVolcanoTaskAnnotation, kPlaceholderAnnotation,
                                    kFormerPlaceholderAnnotation};

bool IsMark(absl::string_view key) {
  return absl::StartsWith(key, kGangAnnotation) || absl::c_linear_search(kOtherMarks, key);
}

}  // namespace

void ReadGangMarks(Json object, Pod& pod) {
  std::map<absl::string_view, absl::string_view> marks;
  for (const auto& [key, value] : object["metadata"]["annotations"].Members()) {
    if (IsMark(key) || absl::StartsWith(key, "spark-")) marks.emplace(key, value.Text());
  }
  for (const auto& [key, value] : *pod.labels) {
    if (IsMark(key)) marks.emplace(key, value);
  }
  // A copied manifest may carry them.
  if (!pod.bound()) {
    marks.erase(kBoundGangStartAnnotation);
    marks.erase(kGangProgressAnnotation);
  }
  const bool spark = FindLabel(*pod.labels, kSparkRoleLabel) != nullptr;
  if (const absl::string_view name = object["spec"]["schedulerName"].Text(); spark || name == kSparkSchedulerName) {
    pod.scheduler = std::make_shared<std::string>(name);
  }
  if (marks.empty() && !spark) return;
  for (const Json owner : object["metadata"]["ownerReferences"].Items()) {
    if (owner["controller"].Bool()) marks.emplace(kControllerMark, owner["uid"].Text());
  }
  pod.gang_annotations = std::make_shared<Labels>(marks.begin(), marks.end());
  // The start of any other pod is no news.
  const auto names_pod_group = [&](absl::string_view key) { return marks.contains(key); };
  if (spark || std::ranges::any_of(std::array{kPodGroupLabel, kVolcanoGroupAnnotation, kVolcanoOwnGroupAnnotation},
                                   names_pod_group)) {
    pod.running = object["status"]["phase"].Text() == "Running";
  }
}

std::string ReadGangApplication(const Pod& pod) {
  if (pod.gang_annotations == nullptr) return "";
  for (const absl::string_view key :
       {kGangAnnotation, kPodGroupLabel, kVolcanoGroupAnnotation, kVolcanoOwnGroupAnnotation}) {
    if (const std::string* name = FindLabel(*pod.gang_annotations, key); name != nullptr && !name->empty()) {
      return absl::StrCat(key == kGangAnnotation ? "Gang/" : "PodGroup/", *name);
    }
  }
  return "";
}

}  // namespace berth::k8shim
