#include "core/journal/recorder.h"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <limits>
#include <utility>

#include "common/logging.h"
#include "core/journal/facts.h"
#include "core/journal/image.h"
#include "core/journal/records.h"
#include "core/journal/segment_files.h"
#include "core/journal/segment_format.h"

namespace berth::journal {
namespace {

constexpr uint64_t kSegmentsInAJournal = 8;
// A replay holds one segment in memory.
constexpr uint64_t kLargestSegment = uint64_t{256} << 20;
constexpr uint64_t kMostQueuedBytes = uint64_t{256} << 20;
constexpr size_t kLargestKeptBuffer = size_t{4} << 20;
// Entries gather for this long, so that the engine seldom has to wake the writer.
constexpr auto kGatheringTime = std::chrono::milliseconds(20);

}  // namespace

absl::StatusOr<std::unique_ptr<Recorder>> Recorder::Start(const std::filesystem::path& directory, uint64_t max_bytes,
                                                          Nanos now) {
  absl::StatusOr<std::unique_ptr<SegmentFiles>> files = SegmentFiles::Open(directory, max_bytes);
  if (!files.ok()) return files.status();
  // A limit on the size of files must fail the write, and not end the process.
  (void)std::signal(SIGXFSZ, SIG_IGN);
  return std::unique_ptr<Recorder>(new Recorder(*std::move(files), max_bytes, now));
}

Recorder::Recorder(std::unique_ptr<SegmentFiles> files, uint64_t max_bytes, Nanos now)
    : files_(std::move(files)),
      segment_limit_(std::clamp(max_bytes / kSegmentsInAJournal, uint64_t{1}, kLargestSegment)) {
  queue_.push_back({SegmentHeader{.engine = EngineName(), .time = now}});
  writer_ = std::jthread([this](const std::stop_token& stop) { WriteUntilStopped(stop); });
}

Recorder::~Recorder() = default;

void Recorder::Begin(const Call& call) {
  entry_.Clear();
  if (recording()) Encode(call, entry_);
}

void Recorder::End(const Decisions& decisions) {
  if (!recording()) return;
  Encode(decisions, entry_);
  segment_bytes_ += entry_.bytes().size();
  const std::scoped_lock lock(mutex_);
  if (queued_bytes_ > kMostQueuedBytes) return Stop("the disk does not keep up");
  queued_bytes_ += entry_.bytes().size();
  if (queue_.empty()) {
    queue_.push_back({.entries = std::exchange(spare_, {})});
    queued_.notify_one();
  }
  queue_.back().entries.Text(entry_.bytes());
}

void Recorder::BeginSegment(Partitions partitions, Nanos now) {
  segment_bytes_ = 0;
  const SegmentHeader header{EngineName(), now, true, static_cast<uint32_t>(partitions.size())};
  const std::scoped_lock lock(mutex_);
  // The copies count too, or a stalled disk would let them fill the memory.
  for (const auto& [name, partition] : partitions) queued_bytes_ += partition.state().tasks.size() * sizeof(Task);
  queue_.push_back({header, std::move(partitions)});
  queued_.notify_one();
}

void Recorder::Stop(absl::string_view cause) {
  if (!stopped_.exchange(true)) LogError("the recording has stopped, and scheduling goes on: %s", cause);
}

void Recorder::WriteUntilStopped(const std::stop_token& stop) {
  std::string bytes;
  for (;;) {
    std::deque<Piece> pieces;
    {
      std::unique_lock lock(mutex_);
      if (!queued_.wait(lock, stop, [this] { return !queue_.empty(); })) return;
      queued_.wait_for(lock, stop, kGatheringTime, [] { return false; });
      pieces.swap(queue_);
      queued_bytes_ = 0;
    }
    for (; !pieces.empty() && recording(); pieces.pop_front()) {
      if (const absl::Status written = Write(pieces.front(), bytes); !written.ok()) Stop(written.message());
      written_bytes_ = files_->bytes();
      if (bytes.size() > kLargestKeptBuffer) {
        bytes.clear();
        bytes.shrink_to_fit();
        continue;
      }
      pieces.front().entries.Clear();
      const std::scoped_lock lock(mutex_);
      std::swap(spare_, pieces.front().entries);
    }
  }
}

absl::Status Recorder::Write(const Piece& piece, std::string& bytes) {
  bytes.clear();
  const auto append = [&bytes](const auto& record) {
    ByteWriter encoded;
    Encode(record, encoded);
    AppendRecord(encoded.bytes(), bytes);
  };
  if (piece.header) {
    if (absl::Status begun = files_->BeginSegment(); !begun.ok()) return begun;
    append(*piece.header);
  }
  for (const auto& [name, partition] : piece.partitions) {
    append(SavedPartition{name, FactsOf(partition), SaveImage(partition)});
  }
  if (bytes.size() > std::numeric_limits<uint32_t>::max()) return absl::OutOfRangeError("the state takes over 4 GiB");
  for (ByteReader entries(piece.entries.bytes()); !entries.IsDone();) AppendRecord(entries.Text(), bytes);
  return files_->Append(bytes);
}

}  // namespace berth::journal
