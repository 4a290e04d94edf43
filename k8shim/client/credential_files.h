#pragma once

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace berth {

// Trims a bearer token, and refuses one that is empty or cannot go in a header. Errors do not quote it.
absl::StatusOr<std::string> CleanToken(absl::string_view token);

absl::StatusOr<std::string> ReadTokenFile(const std::string& path);

// Whether the text holds a whole PEM block.
[[nodiscard]] bool HoldsPem(absl::string_view text);

}  // namespace berth
