#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace berth {

// Fails if the data is not whole gzip, or as soon as it has inflated beyond `max_bytes`.
absl::StatusOr<std::string> Gunzip(absl::string_view data, size_t max_bytes);

enum class GzipAim : uint8_t { kSmall, kFast };

std::string Gzip(absl::string_view text, GzipAim aim = GzipAim::kSmall);

}  // namespace berth
