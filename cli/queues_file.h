#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace berth::cli {

struct QueuesFile {
  std::string name;  // For messages: the file, and the ConfigMap and key if there is one.
  std::string text;
  std::vector<std::string> warnings;
};

// Reads a queues.yaml, or finds it in the file's ConfigMaps as the shim would. Does not check the queues.
absl::StatusOr<QueuesFile> ReadQueuesFile(const std::string& path);

}  // namespace berth::cli
