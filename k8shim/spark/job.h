#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "k8shim/translate/objects.h"

namespace berth::k8shim::spark {

inline constexpr absl::string_view kAppIdLabel = "spark-app-id";
// The values of the label spark-role, and the names of the gang's groups.
inline constexpr const char* kDriver = "driver";
inline constexpr const char* kExecutor = "executor";
inline constexpr const char* kGpu = "nvidia.com/gpu";

// What a driver's annotations say of its job.
struct Job {
  Resources driver;
  Resources executor;
  uint32_t min_executors = 0;
  uint32_t max_executors = 0;

  friend bool operator==(const Job&, const Job&) = default;
};

[[nodiscard]] bool DescribesJob(const Labels& annotations);
// An error is a clause that names the annotation.
absl::StatusOr<Job> ReadJob(const Labels& annotations);

// The one value of `label` that the rules ask for, or nothing.
std::string InstanceGroupOf(const Constraints& node_rules, const std::string& label);

[[nodiscard]] int64_t AmountOf(const Resources& resources, absl::string_view name);

}  // namespace berth::k8shim::spark
