#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace berth {

// Replaces each byte that is not part of a well-formed UTF-8 sequence with U+FFFD.
std::string RepairUtf8(absl::string_view text);

// At most `most` bytes of the text, ending between characters.
absl::string_view CutUtf8(absl::string_view text, size_t most);

}  // namespace berth
