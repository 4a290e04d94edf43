#pragma once

#include <string>

#include "common/json_writer.h"
#include "core/rest/partition_reader.h"

namespace berth {

// Which of the active applications are wanted. What is empty matches all.
struct ActiveFilter {
  std::string queue;
  std::string stage;  // In any case.
};

// These three write the items of a list, without its brackets.
void WriteActiveApplications(JsonWriter& json, PartitionReader& reader, const ActiveFilter& filter);
void WriteRejectedApplications(JsonWriter& json, PartitionReader& reader);
void WriteCompletedApplications(JsonWriter& json, PartitionReader& reader);

// Also says why its first asks wait. Writes nothing and returns false if no active application matches.
bool WriteApplication(JsonWriter& json, PartitionReader& reader, const std::string& name, const ActiveFilter& filter);

}  // namespace berth
