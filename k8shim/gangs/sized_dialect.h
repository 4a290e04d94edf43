#pragma once

#include "k8shim/gangs/dialect.h"
#include "k8shim/translate/gang_marks.h"

namespace berth::k8shim {

// Berth's own annotations: a name and a size, for pods that are created together.
class SizedDialect final : public Dialect {
 public:
  [[nodiscard]] absl::string_view kind() const override { return "Gang"; }
  [[nodiscard]] absl::string_view marker() const override { return kGangAnnotation; }
  [[nodiscard]] std::optional<Role> RoleOf(const Pod& pod) const override;
  [[nodiscard]] absl::StatusOr<GangSpec> Describe(const Gang& gang) const override;
};

}  // namespace berth::k8shim
