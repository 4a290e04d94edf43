#pragma once

#include <string>

namespace berth::replay {

// `berth-core --replay`. Prints the report, and returns the exit status. `config_path` may be empty.
int RunCommand(const std::string& directory, const std::string& config_path);

}  // namespace berth::replay
