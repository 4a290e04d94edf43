#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace berth {

// For credentials and settings: at most 16 MiB, without a byte order mark. NotFound if it does not exist. Errors name
// the file, and quote nothing of it.
absl::StatusOr<std::string> ReadSmallFile(const std::string& path);

}  // namespace berth
