#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace berth::cli {

// Runs the command that `words` name, or prints help, and returns the exit code: 2 for a command line that is not
// understood.
int Dispatch(const std::vector<Command>& commands, const std::vector<std::string>& words);

}  // namespace berth::cli
