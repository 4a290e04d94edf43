// What `berth-core --replay` does.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/config/config.h"

namespace berth::replay {

struct Report {
  std::vector<std::string> lines;  // They may hold users' text as it is.
  bool differs = false;
  bool damaged = false;
};

// Says whether the engine makes every recorded decision again.
absl::StatusOr<Report> Verify(const std::filesystem::path& directory);

// Says how waits, use and evictions would have changed under `config`.
absl::StatusOr<Report> CompareWith(const std::filesystem::path& directory, const std::shared_ptr<const Config>& config);

}  // namespace berth::replay
