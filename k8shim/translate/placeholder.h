#pragma once

#include "absl/strings/string_view.h"
#include "k8shim/translate/matching.h"
#include "k8shim/translate/objects.h"

namespace berth::k8shim {

inline constexpr absl::string_view kPlaceholderAnnotation = "internal.yunikorn.apache.org/placeholder";
// What earlier releases of YuniKorn write.
inline constexpr absl::string_view kFormerPlaceholderAnnotation = "yunikorn.apache.org/placeholder";

// Whether YuniKorn made the pod only to hold the room of a gang's member.
inline bool IsPlaceholder(const Pod& pod) {
  const auto is_true = [&](absl::string_view key) {
    const std::string* value = FindLabel(*pod.gang_annotations, key);
    return value != nullptr && *value == "true";
  };
  return pod.gang_annotations != nullptr && (is_true(kPlaceholderAnnotation) || is_true(kFormerPlaceholderAnnotation));
}

}  // namespace berth::k8shim
