#pragma once

#include <cstdint>
#include <string>

#include "common/json_writer.h"
#include "core/model/state.h"

// Members of JSON objects by YuniKorn's conventions, in which most are left out when zero, false or empty.
namespace berth {

// Amounts by YuniKorn's names for the resources, in order.
using ResourceMap = absl::btree_map<std::string, Sum>;

ResourceMap ToResourceMap(const State& state, const Resources& resources);
void AddTo(ResourceMap& map, const State& state, const Resources& resources);

void WriteIfSet(JsonWriter& json, absl::string_view key, absl::string_view text);
void WriteIfSet(JsonWriter& json, absl::string_view key, int64_t number);
void WriteIfSet(JsonWriter& json, absl::string_view key, const ResourceMap& map);
void WriteIfTrue(JsonWriter& json, absl::string_view key, bool flag);

// What part of each resource of `whole` is used, in truncated percent.
ResourceMap Percentages(const ResourceMap& used, const ResourceMap& whole);

}  // namespace berth
