#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "k8shim/swm/objects.h"
#include "k8shim/swm/workload_spec.h"

// What an Application's spec says.
namespace berth::k8shim::swm {

// Of a group. The first two are the core's, as stated in berth/v1/ensemble.proto.
inline constexpr size_t kMaxWorkloads = 256;
inline constexpr size_t kMaxChannels = 1024;
inline constexpr size_t kMaxSpecBytes = size_t{4} << 20;

struct Problem {
  std::string entity;  // The name of the pod, channel or group that it is about.
  std::string text;    // A sentence.
};

struct ChannelSpec {
  std::string name;    // Others may ask for it too.
  std::string source;  // Both ends are as in Blueprint::workload.
  std::string target;
  int64_t port = 0;
  bool assured = false;
  int64_t bandwidth = 0;  // Bits per second.
  int64_t max_delay = 0;  // Nanoseconds, or zero for any.
  int64_t frame_size = 0;
  int64_t send_interval = 0;
};

struct Spec {
  std::string text;
  std::vector<WorkloadSpec> workloads;
  std::vector<ChannelSpec> channels;
  std::optional<Problem> problem;  // With one, the lists are empty.

  // Null if there is none.
  [[nodiscard]] const WorkloadSpec* Find(const std::string& workload) const;
};
using SpecPtr = std::shared_ptr<const Spec>;

// Reads `text` as the application's spec. Its pods will be in `ensemble`, and name `scheduler`. Pure.
SpecPtr ReadSpec(const std::string& text, const Application& application, const std::string& ensemble,
                 const std::string& scheduler);

}  // namespace berth::k8shim::swm
