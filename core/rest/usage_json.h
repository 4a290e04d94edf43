#pragma once

#include <string>

#include "common/json_writer.h"
#include "core/rest/partition_reader.h"

// What users or groups run, queue by queue, beside their limits. Those that run nothing appear if a limit names them.
namespace berth {

void WriteUsageList(JsonWriter& json, PartitionReader& reader, Quota::Kind kind);
// Writes nothing and returns false if the user or group is not in that list.
bool WriteUsage(JsonWriter& json, PartitionReader& reader, Quota::Kind kind, const std::string& name);

}  // namespace berth
