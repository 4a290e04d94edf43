#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace berth {

// Sets the program's ABSL_FLAGs from its command line, where they are spelled with hyphens: scheduler_name is
// `--scheduler-name=x` or `--scheduler-name x`, and a boolean is `--name` or `--name=false`.
//
// Returns only if the program should run. --help prints `summary` and the flags and exits with 0. An unknown flag, a
// bad value or a stray argument is named on stderr, as it was typed, and exits with 2. Call it before any thread
// starts.
void ParseFlagsOrExit(int argc, const char* const* argv, absl::string_view summary);

// The two halves of the above. SetFlags returns Cancelled when help is asked for, and InvalidArgument for a mistake.
absl::Status SetFlags(int argc, const char* const* argv);
std::string DescribeFlags();

}  // namespace berth
