#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "core/journal/bytes.h"
#include "core/journal/entries.h"

namespace berth::journal {

class SegmentFiles;

// Writes a journal. The engine's thread encodes the entries, and a thread of its own saves state and does the I/O. Any
// failure is logged and ends the recording. For the engine's thread only.
class Recorder {
 public:
  using Partitions = std::map<std::string, Partition>;

  // Begins a segment without partitions.
  static absl::StatusOr<std::unique_ptr<Recorder>> Start(const std::filesystem::path& directory, uint64_t max_bytes,
                                                         Nanos now);
  // Writes what is still queued.
  ~Recorder();

  // An entry takes one of each: the first before the call, the second with what followed from it.
  void Begin(const Call& call);
  void End(const Decisions& decisions);

  // 1 once a new segment is due, 2 once it is overdue, and so on.
  [[nodiscard]] uint64_t SegmentsDue() const { return recording() ? segment_bytes_ / segment_limit_ : 0; }
  // Takes a copy of every partition, none of which may be searching.
  void BeginSegment(Partitions partitions, Nanos now);

  [[nodiscard]] bool recording() const { return !stopped_; }
  [[nodiscard]] uint64_t bytes() const { return written_bytes_; }

 private:
  struct Piece {
    std::optional<SegmentHeader> header;  // If a segment begins here, with these partitions.
    Partitions partitions;
    ByteWriter entries;  // Each as a text.
  };

  Recorder(std::unique_ptr<SegmentFiles> files, uint64_t max_bytes, Nanos now);

  void Stop(absl::string_view cause);
  void WriteUntilStopped(const std::stop_token& stop);
  // `bytes` is only for its memory.
  absl::Status Write(const Piece& piece, std::string& bytes);

  const std::unique_ptr<SegmentFiles> files_;  // For the writer's thread.
  const uint64_t segment_limit_;
  uint64_t segment_bytes_ = 0;
  ByteWriter entry_;
  std::atomic<bool> stopped_ = false;
  std::atomic<uint64_t> written_bytes_ = 0;

  std::mutex mutex_;
  std::condition_variable_any queued_;
  std::deque<Piece> queue_;  // This and the next two are guarded by mutex_.
  uint64_t queued_bytes_ = 0;
  ByteWriter spare_;     // Empty. Fresh memory would cost the engine a page fault for every dozen placements.
  std::jthread writer_;  // Last, so that it ends first.
};

}  // namespace berth::journal
