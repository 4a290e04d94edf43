#pragma once

#include <string>

#include "core/config/config.h"

// A configuration as /ws/v1/config shows it: the file's own values, with aliases written out, the root queue in
// place and a checksum. Safe on any thread.
namespace berth {

// `extra` holds the settings that were stored beside the file. Without any, ParseConfig reads the YAML back.
std::string ConfigAsYaml(const Config& config, const TextMap& extra = {});
std::string ConfigAsJson(const Config& config, const TextMap& extra = {});

}  // namespace berth
