#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "k8shim/client/api_message.h"
#include "k8shim/gangs/gang.h"

namespace berth::k8shim {

// The API calls for stand-in pods. Pure functions.

// Their label, with the value "true".
inline constexpr const char* kStandInLabel = "berth.dev/stand-in";
// No scheduler answers to it, so they are never bound.
inline constexpr const char* kStandInScheduler = "berth-stand-in";

// It has the group's shape, or else that of the gang's newest member, and the gang's speaker owns it.
ApiRequest CreateStandInRequest(const Gang& gang, const GroupSpec& group, absl::string_view name,
                                const std::string& image);
ApiRequest MarkUnschedulableRequest(absl::string_view space, absl::string_view name, const std::string& uid,
                                    const std::string& gang);
ApiRequest DeleteStandInRequest(absl::string_view space, absl::string_view name, const std::string& uid);

}  // namespace berth::k8shim
