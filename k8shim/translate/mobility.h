#pragma once

#include <optional>

#include "absl/strings/string_view.h"
#include "k8shim/translate/json.h"
#include "k8shim/translate/objects.h"

// Reads whether and how a pod can be moved. Pure functions.
namespace berth::k8shim {

// Set by users.
inline constexpr absl::string_view kQualityLabel = "berth.dev/migration";
inline constexpr absl::string_view kMovableLabel = "berth.dev/movable";
inline constexpr absl::string_view kHandoverPortName = "berth-handover";

// Set by the shim on the pods of workloads. The ensemble's id begins with "<namespace>/".
inline constexpr absl::string_view kEnsembleAnnotation = "berth.dev/ensemble";
inline constexpr absl::string_view kWorkloadAnnotation = "berth.dev/workload";
inline constexpr absl::string_view kRevisionAnnotation = "berth.dev/revision";
// The UID of the Migration that created the pod.
inline constexpr absl::string_view kMadeByAnnotation = "berth.dev/made-by-migration";
// kActiveRole, unless the pod is waiting for a live handover or has given its work away in one.
inline constexpr absl::string_view kRoleLabel = "berth.dev/role";
inline constexpr absl::string_view kActiveRole = "active";
inline constexpr absl::string_view kStandbyRole = "standby";
inline constexpr absl::string_view kRetiredRole = "retired";

// As in kQualityLabel.
absl::string_view NameOf(Quality quality);
// Of a pod or a template. Nothing if the label's value is not known.
std::optional<Quality> ReadQuality(Json labels, Json spec);

// Sets `mobility`, unless the pod is pinned or nothing would replace it, and for a workload's pod `copy`.
void ReadMobility(Json object, Pod& pod);

// Whether the Job replaces an evicted pod without counting a failure.
bool ToleratesEviction(Json job);

// Whether they are certainly within the core's limits.
bool AreWithinLimits(const Constraints& rules);

}  // namespace berth::k8shim
