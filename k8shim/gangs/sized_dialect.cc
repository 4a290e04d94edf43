#include "k8shim/gangs/sized_dialect.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "k8shim/gangs/settings.h"

namespace berth::k8shim {
namespace {

absl::StatusOr<uint32_t> ReadSize(const std::string& text) {
  int64_t size = 0;
  if (!absl::SimpleAtoi(text, &size) || size < 1) {
    return absl::InvalidArgumentError(
        absl::StrCat(kGangSizeAnnotation, " must be a whole number from 1 to ", kMaxGangSize, ", not ", Quoted(text)));
  }
  if (absl::Status limit = CheckGangSize(kGangSizeAnnotation, size); !limit.ok()) return limit;
  return static_cast<uint32_t>(size);
}

}  // namespace

std::optional<Role> SizedDialect::RoleOf(const Pod& pod) const {
  const std::string* name = FindGangAnnotation(pod, kGangAnnotation);
  const std::string* size = FindGangAnnotation(pod, kGangSizeAnnotation);
  if (name == nullptr && size == nullptr) return std::nullopt;
  if (name == nullptr || name->empty()) {
    return Role{.gang = "Pod/" + pod.name, .problem = absl::StrCat(kGangAnnotation, " is missing or empty")};
  }
  return Role{.gang = *name, .problem = size == nullptr ? "" : std::string(ReadSize(*size).status().message())};
}

absl::StatusOr<GangSpec> SizedDialect::Describe(const Gang& gang) const {
  const absl::StatusOr<const std::string*> text = gang.Stated(kGangSizeAnnotation);
  if (!text.ok()) return text.status();
  if (*text == nullptr) {
    // The pod that gave the size may have ended.
    if (gang.under_way()) return GangSpec{.groups = {{}}};
    return absl::InvalidArgumentError(absl::StrCat("none of its pods has ", kGangSizeAnnotation));
  }
  const absl::StatusOr<uint32_t> size = ReadSize(**text);
  if (!size.ok()) return size.status();
  return GangSpec{.groups = {{.min = *size}}};
}

}  // namespace berth::k8shim
