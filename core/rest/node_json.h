#pragma once

#include "common/json_writer.h"
#include "core/rest/partition_reader.h"

namespace berth {

// A list of the declared nodes with their allocations, ours and foreign ones.
void WriteNodes(JsonWriter& json, PartitionReader& reader);
// Writes nothing and returns false if there is no such node.
bool WriteNode(JsonWriter& json, PartitionReader& reader, const std::string& name);

// For each resource, which nodes are how full, in ten steps.
void WriteUtilization(JsonWriter& json, PartitionReader& reader);

}  // namespace berth
