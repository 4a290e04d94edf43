#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/json_writer.h"
#include "core/model/state.h"

// Members of JSON objects by YuniKorn's conventions, in which most are left out when zero, false or empty.
namespace berth {

// Amounts by YuniKorn's names for the resources, in order.
using ResourceMap = absl::btree_map<std::string, Sum>;

absl::string_view YuniKornName(absl::string_view resource);

// "train" for the id "ml/train" in the namespace ml, since scripts know an application by its pods' label.
absl::string_view YuniKornId(const Application& application);
absl::string_view YuniKornId(absl::string_view id, absl::string_view scope);

ResourceMap ToResourceMap(const State& state, const Resources& resources);
ResourceMap ToResourceMap(const State& state, const Totals& totals);
ResourceMap ToResourceMap(const NamedAmounts& amounts);
void AddTo(ResourceMap& map, const State& state, const Resources& resources);
void AddTo(ResourceMap& map, const ResourceMap& more);

void WriteIfSet(JsonWriter& json, absl::string_view key, absl::string_view text);
void WriteIfSet(JsonWriter& json, absl::string_view key, int64_t number);
void WriteIfSet(JsonWriter& json, absl::string_view key, const ResourceMap& map);
void WriteIfSet(JsonWriter& json, absl::string_view key, const TextMap& map);
void WriteIfSet(JsonWriter& json, absl::string_view key, const std::vector<std::string>& texts);
void WriteIfTrue(JsonWriter& json, absl::string_view key, bool flag);
// A list of values that are JSON already.
void WriteRawIfSet(JsonWriter& json, absl::string_view key, const std::vector<std::string>& values);

// What part of each resource of `whole` is used, in truncated percent.
ResourceMap Percentages(const ResourceMap& used, const ResourceMap& whole);

// As Go prints one: "0s", "250ms", "1m30s", "1h0m0s".
std::string GoDuration(Nanos span);

}  // namespace berth
