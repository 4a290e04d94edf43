#pragma once

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"

namespace berth::journal {

// How much a journal may take, as a flag: "512Mi".
struct Limit {
  uint64_t bytes = uint64_t{1} << 30;
};

bool AbslParseFlag(absl::string_view text, Limit* limit, std::string* error);
std::string AbslUnparseFlag(Limit limit);

}  // namespace berth::journal
