#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "k8shim/gangs/spec.h"

namespace berth::k8shim {

inline constexpr absl::Duration kLongestTimeout = absl::Hours(365 * 24);

// The value of an annotation, or null.
using AnnotationSource = std::function<absl::StatusOr<const std::string*>(absl::string_view key)>;

// Applies the annotations that mean the same in every dialect: the domain and the claim timeout.
absl::Status ApplySettings(const AnnotationSource& annotations, GangSpec& spec);

// InvalidArgument if `members`, which `field` asks for, is beyond kMaxGangSize.
absl::Status CheckGangSize(absl::string_view field, int64_t members);

}  // namespace berth::k8shim
