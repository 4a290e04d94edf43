#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "common/tls.h"

namespace berth::k8shim::spark {

enum class Binpack : uint8_t {
  kDistributeEvenly,
  kTightlyPack,
  kAzAwareTightlyPack,
  kSingleAzTightlyPack,
  kSingleAzMinimalFragmentation,
};

struct PrioritizedLabel {
  std::string name;
  std::vector<std::string> values;  // The best first.
};

struct ServerSettings {
  std::string host;  // Empty unless the file gives one.
  uint16_t port = 8483;
  uint16_t management_port = 8484;
  std::vector<std::string> context_path = {"spark-scheduler"};
  TlsFiles tls;
};

// What the install.yml of Palantir's k8s-spark-scheduler says.
struct Install {
  Binpack binpack = Binpack::kDistributeEvenly;
  bool fifo = false;
  absl::Duration enforce_after;
  std::map<std::string, absl::Duration> enforce_after_by_group;
  std::string instance_group_label = "resource_channel";
  bool executors_in_same_zone = false;
  absl::Duration unschedulable_timeout = absl::Minutes(10);
  PrioritizedLabel driver_label;
  PrioritizedLabel executor_label;
  std::string kubeconfig;
  ServerSettings server;
  // About keys that nothing reads, which may be misspelt.
  std::vector<std::string> warnings;

  [[nodiscard]] bool single_zone() const {
    return binpack == Binpack::kSingleAzTightlyPack || binpack == Binpack::kSingleAzMinimalFragmentation;
  }
};

// Errors and warnings start with `path`, and name the key and its line.
absl::StatusOr<Install> ParseInstall(absl::string_view text, const std::string& path);
absl::StatusOr<Install> LoadInstall(const std::string& path);

}  // namespace berth::k8shim::spark
