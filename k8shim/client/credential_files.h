#pragma once

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace berth {

inline constexpr size_t kMaxCredentialFileBytes = size_t{16} << 20;

// Reads a whole file, less any UTF-8 byte order mark. NotFound if it does not exist. Errors name the path.
absl::StatusOr<std::string> ReadCredentialFile(const std::string& path);

// Trims a bearer token, and refuses one that is empty or cannot go in a header. Errors do not quote it.
absl::StatusOr<std::string> CleanToken(absl::string_view token);

absl::StatusOr<std::string> ReadTokenFile(const std::string& path);

// Whether the text holds a whole PEM block.
[[nodiscard]] bool HoldsPem(absl::string_view text);

}  // namespace berth
