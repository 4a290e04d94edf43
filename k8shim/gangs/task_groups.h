#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "k8shim/gangs/spec.h"

namespace berth::k8shim {

// Reads YuniKorn's annotation task-groups. InvalidArgument names the group and the field.
absl::StatusOr<std::vector<GroupSpec>> ReadTaskGroups(absl::string_view text);

// Applies its annotation schedulingPolicyParameters. As in YuniKorn, what cannot be read has its default.
void ApplyPolicyParameters(absl::string_view text, GangSpec& spec);

}  // namespace berth::k8shim
