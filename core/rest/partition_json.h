#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "common/json_writer.h"
#include "core/rest/partition_reader.h"

namespace berth {

// Of the applications that have not finished.
struct WorkCount {
  std::map<Stage, int64_t> applications;
  int64_t allocations = 0;
};

WorkCount CountWork(PartitionReader& reader);

// The shim's setting `service.clusterId`, or YuniKorn's default for it.
std::string ClusterId(PartitionReader& reader);

void WriteCluster(JsonWriter& json, PartitionReader& reader);
void WritePartition(JsonWriter& json, PartitionReader& reader);
void WritePlacementRules(JsonWriter& json, PartitionReader& reader);

}  // namespace berth
