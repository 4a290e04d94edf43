#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "k8shim/translate/objects.h"

// Turns ConfigMaps into a configuration. Pure functions.
namespace berth::k8shim {

inline constexpr const char* kQueuesKey = "queues.yaml";
// The most that a compressed text may inflate to.
inline constexpr size_t kMaxQueuesBytes = size_t{4} << 20;
// For any other key, and for all of those together.
inline constexpr size_t kMaxSettingBytes = size_t{16} << 10;
inline constexpr size_t kMaxSettingsBytes = size_t{1} << 20;

// One key of a ConfigMap.
struct Source {
  std::string name;
  std::string uid;
  std::string key;

  friend bool operator==(const Source&, const Source&) = default;
};

struct Configuration {
  struct Warning {
    Source source;
    std::string text;

    friend bool operator==(const Warning&, const Warning&) = default;
  };

  Source source;  // Empty if no ConfigMap has the key.
  std::string text;
  std::string read_error;
  std::map<std::string, std::string> settings;
  std::map<std::string, Source> setting_sources;
  std::vector<Warning> warnings;

  friend bool operator==(const Configuration&, const Configuration&) = default;
};

// A later ConfigMap overrides an earlier one, key by key. Null ones are skipped. All text in the result is UTF-8.
Configuration Merge(const std::vector<const ConfigMap*>& maps);

}  // namespace berth::k8shim
