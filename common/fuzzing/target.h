#pragma once

#include "absl/strings/string_view.h"

namespace berth {

// Each fuzzer defines it. No input may make it crash, hang or fail a Check.
void Fuzz(absl::string_view input);

}  // namespace berth
