#pragma once

#include <cstdint>
#include <string>

#include "common/json_writer.h"
#include "core/rest/partition_reader.h"

namespace berth {

enum class QueueScope : uint8_t {
  kAlone,
  kSubtree,
  kPartition,  // A subtree whose top names the partition.
};

// Writes nothing and returns false if there is no such queue.
bool WriteQueue(JsonWriter& json, PartitionReader& reader, const std::string& path, QueueScope scope);

}  // namespace berth
