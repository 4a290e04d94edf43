#include "k8shim/gangs/members.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "k8shim/translate/gang_marks.h"
#include "k8shim/translate/placeholder.h"

namespace berth::k8shim {
namespace {

void Count(Gang::Counts& counts, const std::string& value, bool joins) {
  const auto count = counts.try_emplace(value, 0).first;
  if (joins) {
    ++count->second;
  } else if (--count->second == 0) {
    counts.erase(count);
  }
}

void Tally(Gang& gang, const Pod& pod, bool joins) {
  if (pod.bound()) gang.bound = joins ? gang.bound + 1 : gang.bound - 1;
  // A placeholder ends to make way for the job, not with it.
  if (pod.bound() && pod.end_time != 0 && !IsPlaceholder(pod)) gang.ending = joins ? gang.ending + 1 : gang.ending - 1;
  Count(gang.applications, pod.membership->application, joins);
  for (const auto& [key, value] : *pod.gang_annotations) {
    Gang::Counts& values = gang.annotations[key];
    Count(values, value, joins);
    if (values.empty()) gang.annotations.erase(key);
  }
}

}  // namespace

void Enter(Gang& gang, Gang::Group& group, const PodPtr& pod) {
  group.members.insert(pod);
  gang.members.insert(pod);
  Tally(gang, *pod, true);
  gang.create_time = std::min(gang.create_time, pod->create_time);
}

void Leave(Gang& gang, const std::string& group_name, const PodPtr& pod) {
  Tally(gang, *pod, false);
  gang.members.erase(pod);
  gang.problems.erase(pod->name);
  const auto group = gang.groups.find(group_name);
  group->second.members.erase(pod);
  if (group->second.members.empty() && group->second.finished == 0) gang.groups.erase(group);
}

bool IsOutlived(const Gang& gang) {
  return gang.ending > 0 && gang.ending == gang.bound && gang.members.size() > gang.bound &&
         !IsSparkDriver(*gang.speaker());
}

absl::Status CheckMembers(const Gang& gang) {
  if (gang.driver_ended) return absl::UnavailableError("its driver has ended");
  if (gang.under_way()) return absl::OkStatus();
  if (!gang.problems.empty()) {
    const auto& [pod, problem] = *gang.problems.begin();
    return absl::InvalidArgumentError(absl::StrCat("in pod ", pod, ", ", problem));
  }
  if (gang.applications.size() == 1) return absl::OkStatus();
  return TwoApplications(gang.applications.begin()->first, gang.applications.rbegin()->first);
}

absl::Status TwoApplications(absl::string_view one, absl::string_view other) {
  return absl::InvalidArgumentError(absl::StrCat("its pods are in the applications ", Quoted(one), " and ",
                                                 Quoted(other), ", and need one berth.dev/app-id"));
}

}  // namespace berth::k8shim
