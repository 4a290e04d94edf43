#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/config/config.h"
#include "core/config/field.h"

namespace berth {

// One queue's limits, and their positions by name. Its parent must outlive it.
struct LimitIndex {
  const LimitIndex* parent = nullptr;
  std::string queue_path;
  std::vector<LimitConfig> limits;
  absl::flat_hash_map<std::string, size_t> users;
  absl::flat_hash_map<std::string, size_t> groups;
};

// Reads a queue's `limits` and checks them against its settings and against its ancestors' limits.
LimitIndex ReadLimits(const Field& field, const QueueSettings& queue, std::string queue_path, const LimitIndex* parent);

}  // namespace berth
