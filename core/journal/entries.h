// What a journal holds.
#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "core/engine/partition.h"

namespace berth::journal {

// One for each call that changes a Partition.
struct Created {
  PartitionOptions options;
};
struct Configured {
  std::shared_ptr<const PartitionConfig> config;
  std::string problem;
};
struct Opened {
  Session session;
};
struct Closed {};
struct Applied {
  Batch batch;
};
struct Worked {};

// The positions are stored, so a new kind goes last.
using Input = std::variant<Created, Configured, Opened, Closed, Applied, Worked>;

struct Call {
  std::string partition;
  Nanos time = 0;
  Input input;
};

struct Entry {
  Call call;
  Decisions decisions;  // Without their events.
};

// A segment has one header, then that many saved partitions, then entries.
struct SegmentHeader {
  std::string engine;  // Names the version that wrote it.
  Nanos time = 0;
  bool continues = false;  // The segment before it is of the same run of the core.
  uint32_t partitions = 0;
};

struct SavedPartition {
  std::string name;
  std::vector<Input> facts;  // Bring a new engine of any version to the same nodes, queues and work.
  std::string image;         // Brings one of the same version to the very same state.
};

// Makes the call, and returns what the host would then have taken from the partition.
Decisions Perform(Input input, Nanos now, Partition& partition);

}  // namespace berth::journal
