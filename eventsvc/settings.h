#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/time/time.h"

namespace berth::events {

struct Settings {
  bool enabled = true;
  uint64_t capacity = 100'000;
  absl::Duration max_age = absl::Hours(72);
  uint64_t page_size = 10'000;
  uint64_t max_streams = 100;
  uint64_t max_streams_per_host = 15;
};

// Each stream takes a thread of its server.
inline constexpr uint64_t kMostStreams = 200;

// Reads the keys that begin with "event.". One that is unknown or has a bad value adds a warning and changes nothing.
Settings ReadSettings(const std::map<std::string, std::string>& values, std::vector<std::string>& warnings);

}  // namespace berth::events
