#include "core/rest/yunikorn_json.h"

namespace berth {

ResourceMap ToResourceMap(const State& state, const Resources& resources) {
  ResourceMap map;
  AddTo(map, state, resources);
  return map;
}

void AddTo(ResourceMap& map, const State& state, const Resources& resources) {
  for (const Amount& amount : resources) {
    const std::string& name = state.resources[amount.resource].name;
    map[name == "cpu" ? "vcore" : name] += amount.value;
  }
}

void WriteIfSet(JsonWriter& json, absl::string_view key, absl::string_view text) {
  if (!text.empty()) json.Key(key).String(text);
}

void WriteIfSet(JsonWriter& json, absl::string_view key, int64_t number) {
  if (number != 0) json.Key(key).Int(number);
}

void WriteIfSet(JsonWriter& json, absl::string_view key, const ResourceMap& map) {
  if (map.empty()) return;
  json.Key(key).BeginObject();
  for (const auto& [name, value] : map) json.Key(name).Int(value < 0 ? -Clamp(-value) : Clamp(value));
  json.EndObject();
}

void WriteIfTrue(JsonWriter& json, absl::string_view key, bool flag) {
  if (flag) json.Key(key).Bool(true);
}

ResourceMap Percentages(const ResourceMap& used, const ResourceMap& whole) {
  ResourceMap percentages;
  for (const auto& [name, value] : used) {
    const auto total = whole.find(name);
    if (total != whole.end() && total->second > 0) percentages[name] = value * 100 / total->second;
  }
  return percentages;
}

}  // namespace berth
