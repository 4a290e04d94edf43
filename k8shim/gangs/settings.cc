#include "k8shim/gangs/settings.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "k8shim/gangs/gang.h"
#include "k8shim/translate/gang_marks.h"

namespace berth::k8shim {
namespace {

bool IsLabelKey(absl::string_view key) {
  constexpr size_t kLongest = 317;
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.' || c == '/'; };
  return !key.empty() && key.size() <= kLongest && std::ranges::all_of(key, allowed);
}

absl::Status ApplyDomain(const AnnotationSource& annotations, GangSpec& spec) {
  bool stated = false;
  for (const absl::string_view field : {kRequiredDomainAnnotation, kPreferredDomainAnnotation}) {
    const absl::StatusOr<const std::string*> key = annotations(field);
    if (!key.ok()) return key.status();
    if (*key == nullptr) continue;
    if (stated) {
      return absl::InvalidArgumentError(
          absl::StrCat("it has both ", kRequiredDomainAnnotation, " and ", kPreferredDomainAnnotation));
    }
    if (!IsLabelKey(**key)) {
      return absl::InvalidArgumentError(absl::StrCat(
          field, " must be the key of a node label, such as topology.kubernetes.io/zone, not ", Quoted(**key)));
    }
    spec.domain = {.keys = {**key}, .preferred = field == kPreferredDomainAnnotation};
    stated = true;
  }
  return absl::OkStatus();
}

absl::Status ApplyClaimTimeout(const AnnotationSource& annotations, GangSpec& spec) {
  const absl::StatusOr<const std::string*> text = annotations(kClaimTimeoutAnnotation);
  if (!text.ok() || *text == nullptr) return text.status();
  absl::Duration timeout;
  if (**text == "never") {
    timeout = absl::InfiniteDuration();
  } else if (!absl::ParseDuration(**text, &timeout) || timeout < absl::Seconds(1) || timeout > kLongestTimeout) {
    return absl::InvalidArgumentError(absl::StrCat(
        kClaimTimeoutAnnotation, " must be \"never\" or from 1s to 8760h, such as 90s or 10m, not ", Quoted(**text)));
  }
  spec.claim_timeout = timeout;
  return absl::OkStatus();
}

}  // namespace

absl::Status ApplySettings(const AnnotationSource& annotations, GangSpec& spec) {
  absl::Status status = ApplyDomain(annotations, spec);
  status.Update(ApplyClaimTimeout(annotations, spec));
  return status;
}

absl::Status CheckGangSize(absl::string_view field, int64_t members) {
  if (members <= kMaxGangSize) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(field, " asks for ", members, " members; the most is ", kMaxGangSize));
}

}  // namespace berth::k8shim
