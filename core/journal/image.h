// The whole state of a partition as bytes, which only the same engine can load.
#pragma once

#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "core/engine/partition.h"

namespace berth::journal {

// The version, and a digest of the headers that lay the state out.
[[nodiscard]] std::string EngineName();

[[nodiscard]] bool IsSearching(const Partition& partition);

// The partition must not be searching.
[[nodiscard]] std::string SaveImage(const Partition& partition);
// The bytes must be as SaveImage made them, under the same EngineName. The result decides exactly as the original.
[[nodiscard]] std::optional<Partition> LoadImage(absl::string_view image);

}  // namespace berth::journal
