#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace berth::cli {

// A whole file, or standard input for "-", as UTF-8 with no byte order mark and with "\n" between lines. UTF-16 that
// starts with a mark, as PowerShell writes it, is converted. Errors name the file.
absl::StatusOr<std::string> ReadInput(const std::string& path, size_t max_bytes);

// The documents of a YAML stream, cut at the lines that start with "---". Some may be empty.
std::vector<absl::string_view> SplitDocuments(absl::string_view text);

// What messages call it.
inline std::string InputName(const std::string& path) { return path == "-" ? "standard input" : path; }

}  // namespace berth::cli
