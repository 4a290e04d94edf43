#pragma once

#include <functional>
#include <optional>
#include <utility>

#include "k8shim/cache/interner.h"
#include "k8shim/gangs/dialect.h"
#include "k8shim/spark/install.h"
#include "k8shim/spark/reservations.h"

namespace berth::k8shim::spark {

// Palantir's labels and driver annotations, as a gang of one driver and its executors.
class SparkDialect final : public Dialect {
 public:
  // What it is given must outlive it. A job holds no room while `has_lapsed` says so of its driver.
  SparkDialect(const Install& install, const Reservations& reservations, std::function<bool(const Pod&)> has_lapsed)
      : install_(install), reservations_(reservations), has_lapsed_(std::move(has_lapsed)) {}

  [[nodiscard]] absl::string_view kind() const override;
  [[nodiscard]] absl::string_view marker() const override { return kAppIdLabel; }
  [[nodiscard]] std::optional<Role> RoleOf(const Pod& pod) const override;
  [[nodiscard]] absl::StatusOr<GangSpec> Describe(const Gang& gang) const override;
  [[nodiscard]] std::optional<GangStatus> Recall(const Gang& gang) const override { return reservations_.Recall(gang); }

 private:
  const Install& install_;
  const Reservations& reservations_;
  const std::function<bool(const Pod&)> has_lapsed_;
  // Specs compare their shapes by address.
  mutable Interner<Shape> shapes_;
};

}  // namespace berth::k8shim::spark
