#include "core/rest/yunikorn_json.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/time.h"

namespace berth {

absl::string_view YuniKornName(absl::string_view resource) { return resource == "cpu" ? "vcore" : resource; }

absl::string_view YuniKornId(const Application& application) {
  return YuniKornId(application.name, application.spec.scope);
}

absl::string_view YuniKornId(absl::string_view id, absl::string_view scope) {
  const size_t slash = id.rfind('/');
  return slash != absl::string_view::npos && id.substr(0, slash) == scope ? id.substr(slash + 1) : id;
}

ResourceMap ToResourceMap(const State& state, const Resources& resources) {
  ResourceMap map;
  AddTo(map, state, resources);
  return map;
}

ResourceMap ToResourceMap(const State& state, const Totals& totals) {
  ResourceMap map;
  for (const Totals::Entry& entry : totals) map[YuniKornName(state.resources[entry.resource].name)] += entry.value;
  return map;
}

ResourceMap ToResourceMap(const NamedAmounts& amounts) {
  ResourceMap map;
  for (const auto& [name, value] : amounts) map[YuniKornName(name)] += value;
  return map;
}

void AddTo(ResourceMap& map, const State& state, const Resources& resources) {
  for (const Amount& amount : resources) map[YuniKornName(state.resources[amount.resource].name)] += amount.value;
}

void AddTo(ResourceMap& map, const ResourceMap& more) {
  for (const auto& [name, value] : more) map[name] += value;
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

void WriteIfSet(JsonWriter& json, absl::string_view key, const TextMap& map) {
  if (map.empty()) return;
  json.Key(key).BeginObject();
  for (const auto& [name, value] : map) json.Key(name).String(value);
  json.EndObject();
}

void WriteIfSet(JsonWriter& json, absl::string_view key, const std::vector<std::string>& texts) {
  if (texts.empty()) return;
  json.Key(key).BeginArray();
  for (const std::string& text : texts) json.String(text);
  json.EndArray();
}

void WriteRawIfSet(JsonWriter& json, absl::string_view key, const std::vector<std::string>& values) {
  if (values.empty()) return;
  json.Key(key).BeginArray();
  for (const std::string& value : values) json.Raw(value);
  json.EndArray();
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

std::string GoDuration(Nanos span) {
  const Nanos minutes = span / (60 * kSecond);
  const Nanos rest = span % (60 * kSecond);
  if (span != 0 && span < kSecond) return absl::FormatDuration(absl::Nanoseconds(span));
  std::string text = minutes >= 60 ? absl::StrCat(minutes / 60, "h") : "";
  if (minutes > 0) absl::StrAppend(&text, minutes % 60, "m");
  return text + absl::StrFormat("%.11gs", static_cast<double>(rest) / kSecond);
}

}  // namespace berth
