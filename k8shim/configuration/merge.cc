#include "k8shim/configuration/merge.h"

#include <algorithm>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "common/gzip.h"
#include "common/utf8.h"

namespace berth::k8shim {
namespace {

// Left encoded until it is known to be needed.
struct Value {
  Source source;
  absl::string_view stored;
  bool binary = false;
};

absl::StatusOr<std::string> Decode(const Value& value, size_t max_bytes) {
  absl::StatusOr<std::string> text = std::string(value.stored);
  if (value.binary && !absl::Base64Unescape(value.stored, &*text)) {
    return absl::InvalidArgumentError("it is not base64");
  }
  if (value.binary && value.source.key.ends_with(".gz")) text = Gunzip(*text, max_bytes);
  if (!text.ok()) return text;
  if (text->size() > max_bytes) return absl::InvalidArgumentError(absl::StrCat("it exceeds ", max_bytes, " bytes"));
  if (value.binary && RepairUtf8(*text) != *text) return absl::InvalidArgumentError("it is not UTF-8 text");
  return text;
}

std::map<std::string, Value> Overlay(const std::vector<const ConfigMap*>& maps) {
  std::map<std::string, Value> values;
  for (const ConfigMap* map : maps) {
    if (map == nullptr) continue;
    for (const auto& [key, text] : map->data) values[key] = {{map->name, map->uid, key}, text};
    // kubectl puts a file that is not UTF-8 here under its plain name. It must be refused, not overlooked.
    for (const auto& [key, data] : map->binary_data) {
      values[std::string(absl::StripSuffix(key, ".gz"))] = {{map->name, map->uid, key}, data, true};
    }
  }
  return values;
}

bool NamesYaml(const std::string& key) { return key.ends_with(".yaml") || key.ends_with(".yml"); }

void ReadSettings(const std::map<std::string, Value>& values, Configuration& configuration) {
  size_t room = kMaxSettingsBytes;
  for (const auto& [key, value] : values) {
    if (NamesYaml(key)) continue;
    absl::StatusOr<std::string> text = Decode(value, std::min(room, kMaxSettingBytes));
    if (text.ok()) {
      room -= text->size();
      configuration.setting_sources[key] = value.source;
      configuration.settings[key] = *std::move(text);
    } else {
      configuration.warnings.push_back({value.source, absl::StrCat("ignored, as ", text.status().message())});
    }
  }
}

}  // namespace

Configuration Merge(const std::vector<const ConfigMap*>& maps) {
  const std::map<std::string, Value> values = Overlay(maps);
  Configuration configuration;
  ReadSettings(values, configuration);
  std::string wanted = kQueuesKey;
  if (const auto setting = values.find("service.policyGroup"); setting != values.end()) {
    const absl::StatusOr<std::string> text = Decode(setting->second, kMaxSettingBytes);
    if (!text.ok()) return {.source = setting->second.source, .read_error = std::string(text.status().message())};
    const absl::string_view group = absl::StripAsciiWhitespace(*text);
    if (!group.empty()) wanted = absl::StrCat(group, ".yaml");
  }
  if (const auto queues = values.find(wanted); queues != values.end()) {
    configuration.source = queues->second.source;
    absl::StatusOr<std::string> text = Decode(queues->second, kMaxQueuesBytes);
    configuration.read_error = std::string(text.status().message());
    configuration.text = std::move(text).value_or("");
    return configuration;
  }
  for (const auto& [key, value] : values) {
    if (!NamesYaml(key)) continue;
    configuration.warnings.push_back({value.source, absl::StrCat("ignored, as queues are read from ", wanted)});
  }
  return configuration;
}

}  // namespace berth::k8shim
