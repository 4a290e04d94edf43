#pragma once

#include <string>

#include "core/config/config.h"

// A configuration as /ws/v1/config shows it: the file's own values, with aliases written out, the root queue in
// place and a checksum. Safe on any thread.
namespace berth {

// ParseConfig reads it back.
std::string ConfigAsYaml(const Config& config);
std::string ConfigAsJson(const Config& config);

}  // namespace berth
