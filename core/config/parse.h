#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/config/config.h"

namespace berth {

inline constexpr size_t kMaxConfigBytes = size_t{8} << 20;

// Reads and validates a queues.yaml. Text with nothing in it gives the built-in configuration. The error is
// InvalidArgument and names the line, the key and the cause. Safe on any thread.
absl::StatusOr<std::shared_ptr<const Config>> ParseConfig(absl::string_view text);

// One queue for each namespace, open to everyone, in which a higher priority preempts a lower one.
std::shared_ptr<const Config> BuiltInConfig();

}  // namespace berth
