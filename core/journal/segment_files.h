#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace berth::journal {

// The files of a journal that is being written. They never take more than the limit: the oldest go first. Errors name
// the file. Not thread-safe.
class SegmentFiles {
 public:
  static constexpr size_t kMaxSegments = 256;

  // Makes the directory if need be, and carries on after the segments in it. Fails if another process records there.
  static absl::StatusOr<std::unique_ptr<SegmentFiles>> Open(const std::filesystem::path& directory, uint64_t max_bytes);

  SegmentFiles(const SegmentFiles&) = delete;
  SegmentFiles& operator=(const SegmentFiles&) = delete;
  ~SegmentFiles();

  absl::Status BeginSegment();
  absl::Status Append(absl::string_view bytes);
  [[nodiscard]] uint64_t bytes() const { return bytes_; }

 private:
  struct Segment {
    std::filesystem::path path;
    uint64_t bytes = 0;
  };

  SegmentFiles(std::filesystem::path directory, uint64_t max_bytes)
      : directory_(std::move(directory)), max_bytes_(max_bytes) {}

  absl::Status MakeRoom(uint64_t needed);

  std::filesystem::path directory_;
  uint64_t max_bytes_;
  int lock_ = -1;
  int file_ = -1;
  std::deque<Segment> segments_;  // Oldest first.
  uint64_t last_number_ = 0;
  uint64_t bytes_ = 0;
};

}  // namespace berth::journal
