#pragma once

#include <functional>
#include <optional>
#include <utility>

#include "k8shim/cache/interner.h"
#include "k8shim/gangs/dialect.h"
#include "k8shim/spark/install.h"
#include "k8shim/spark/job.h"

namespace berth::k8shim::spark {

// Palantir's labels and driver annotations, as a gang of one driver and its executors.
class SparkDialect final : public Dialect {
 public:
  using Recaller = std::function<std::optional<GangStatus>(const Gang&)>;

  // `install` must outlive it. A job holds no room while `has_lapsed` says so of its driver.
  SparkDialect(const Install& install, Recaller recall, std::function<bool(const Pod&)> has_lapsed)
      : install_(install), recall_(std::move(recall)), has_lapsed_(std::move(has_lapsed)) {}

  [[nodiscard]] absl::string_view kind() const override;
  [[nodiscard]] absl::string_view marker() const override { return kAppIdLabel; }
  [[nodiscard]] std::optional<Role> RoleOf(const Pod& pod) const override;
  [[nodiscard]] absl::StatusOr<GangSpec> Describe(const Gang& gang) const override;
  [[nodiscard]] std::optional<GangStatus> Recall(const Gang& gang) const override { return recall_(gang); }

 private:
  const Install& install_;
  const Recaller recall_;
  const std::function<bool(const Pod&)> has_lapsed_;
  // Specs compare their shapes by address.
  mutable Interner<Shape> shapes_;
};

}  // namespace berth::k8shim::spark
