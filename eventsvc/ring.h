#pragma once

#include <cstdint>
#include <deque>
#include <string>

#include "eventsvc/batch.h"

namespace berth::events {

// A copy of some consecutive records.
struct Excerpt {
  uint64_t begin = 0;  // The ids that it shows.
  uint64_t end = 0;
  uint64_t first_stored = 0;
  std::string bytes;

  void Visit(absl::FunctionRef<void(const Record&)> visit) const;
};

// The newest records, bounded by count and by age. Ids count from 0 without holes. Not thread-safe.
class Ring {
 public:
  // Times must not go back.
  void Append(int64_t time, absl::string_view partition, const Batch& batch);
  void SetCapacity(uint64_t records);
  void DropOlderThan(int64_t time);

  // It holds the ids from `begin` up to, but without, `end`.
  [[nodiscard]] uint64_t begin() const { return begin_; }
  [[nodiscard]] uint64_t end() const { return end_; }
  [[nodiscard]] size_t bytes() const { return bytes_; }

  // A few hundred records, among them this one, which must be held.
  [[nodiscard]] Excerpt Around(uint64_t id) const;

 private:
  // Its bytes are frames: a time, a number of records, a partition and a piece.
  struct Segment {
    uint64_t first = 0;
    uint64_t end = 0;
    int64_t newest = 0;
    std::string bytes;
  };

  void DropBefore(uint64_t id);

  std::deque<Segment> segments_;
  uint64_t capacity_ = 0;
  uint64_t begin_ = 0;
  uint64_t end_ = 0;
  size_t bytes_ = 0;
};

}  // namespace berth::events
