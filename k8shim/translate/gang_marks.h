#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "k8shim/translate/json.h"
#include "k8shim/translate/objects.h"

namespace berth::k8shim {

inline constexpr absl::string_view kGangAnnotation = "berth.dev/gang";
inline constexpr absl::string_view kGangSizeAnnotation = "berth.dev/gang-size";
inline constexpr absl::string_view kRequiredDomainAnnotation = "berth.dev/gang-required-domain";
inline constexpr absl::string_view kPreferredDomainAnnotation = "berth.dev/gang-preferred-domain";
inline constexpr absl::string_view kClaimTimeoutAnnotation = "berth.dev/gang-claim-timeout";
// Written by the shim. The first holds the gang's start in Unix nanoseconds, or kDissolved.
inline constexpr absl::string_view kBoundGangStartAnnotation = "berth.dev/bound-gang-start";
inline constexpr absl::string_view kDissolved = "dissolved";
inline constexpr absl::string_view kGangProgressAnnotation = "berth.dev/gang-progress";

inline constexpr absl::string_view kTaskGroupsAnnotation = "yunikorn.apache.org/task-groups";
inline constexpr absl::string_view kTaskGroupNameAnnotation = "yunikorn.apache.org/task-group-name";
inline constexpr absl::string_view kPolicyParametersAnnotation = "yunikorn.apache.org/schedulingPolicyParameters";

inline constexpr absl::string_view kPodGroupLabel = "scheduling.x-k8s.io/pod-group";
inline constexpr absl::string_view kVolcanoGroupAnnotation = "scheduling.k8s.io/group-name";
inline constexpr absl::string_view kVolcanoOwnGroupAnnotation = "scheduling.volcano.sh/group-name";
inline constexpr absl::string_view kVolcanoTaskAnnotation = "volcano.sh/task-spec";

inline constexpr absl::string_view kSparkRoleLabel = "spark-role";
// No annotation: under this key lies the UID of the pod's controller.
inline constexpr absl::string_view kControllerMark = "(controller)";
inline constexpr absl::string_view kSparkSchedulerName = "spark-scheduler";

// Keeps the annotations above, all that begin with "berth.dev/gang" or "spark-", and the labels that stand for any of
// the former. A pod with none of them, and no kSparkRoleLabel, is left as it is.
void ReadGangMarks(Json object, Pod& pod);

// "Gang/<name>" or "PodGroup/<name>" if the pod names one, and otherwise nothing.
std::string ReadGangApplication(const Pod& pod);

}  // namespace berth::k8shim
