#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/journal/entries.h"

namespace berth::journal {

// Is told what a journal holds, in order.
class Listener {
 public:
  virtual ~Listener() = default;

  // `header.continues` is false too if anything is missing before this segment.
  virtual void OnSegment(const SegmentHeader& header, std::vector<SavedPartition> partitions) = 0;
  virtual void OnEntry(Entry entry) = 0;
};

struct Reading {
  uint64_t segments = 0;
  uint64_t entries = 0;
  Nanos first_time = 0;
  Nanos last_time = 0;
  // Each names a file that was read only up to its last sound record.
  std::vector<std::string> cuts;
  std::vector<std::string> damage;
};

// Fails if the directory holds no segment.
absl::StatusOr<Reading> ReadJournal(const std::filesystem::path& directory, Listener& listener);

// One segment's bytes, which may be any. OutOfRange if they are cut off. `follows` says that the one before was read
// whole.
absl::Status ReadSegment(absl::string_view bytes, bool follows, Listener& listener, Reading& reading);

}  // namespace berth::journal
