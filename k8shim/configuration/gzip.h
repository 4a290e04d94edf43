#pragma once

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace berth::k8shim {

// Fails if the data is not whole gzip, or as soon as it has inflated beyond `max_bytes`.
absl::StatusOr<std::string> Gunzip(absl::string_view data, size_t max_bytes);

std::string Gzip(absl::string_view text);

}  // namespace berth::k8shim
