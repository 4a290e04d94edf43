// How records lie in a segment's file, and how those files are named.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace berth::journal {

inline constexpr int kFormatVersion = 1;

// What a segment's file begins with.
[[nodiscard]] std::string FirstLine();
// Removes that line from the front. OutOfRange if the bytes end within it.
absl::Status ConsumeFirstLine(absl::string_view& bytes);

void AppendRecord(absl::string_view record, std::string& bytes);
// Removes the next record from the front. OutOfRange if the bytes end within it, and DataLoss if it is damaged.
absl::StatusOr<absl::string_view> ConsumeRecord(absl::string_view& bytes);

[[nodiscard]] std::string SegmentName(uint64_t number);
// By number. Other files are ignored.
absl::StatusOr<std::map<uint64_t, std::filesystem::path>> ListSegments(const std::filesystem::path& directory);

}  // namespace berth::journal
