#include "core/journal/reader.h"

#include <cerrno>
#include <fstream>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "core/journal/records.h"
#include "core/journal/segment_format.h"

namespace berth::journal {
namespace {

template <typename Record>
absl::Status Consume(absl::string_view& bytes, Record& record) {
  const absl::StatusOr<absl::string_view> next = ConsumeRecord(bytes);
  if (!next.ok()) return next.status();
  if (Decode(*next, record)) return absl::OkStatus();
  return absl::DataLossError("a record cannot be read; a later version of Berth may have written it");
}

absl::Status ReadFile(const std::filesystem::path& path, bool follows, Listener& listener, Reading& reading) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) return absl::NotFoundError(std::generic_category().message(errno));
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return ReadSegment({bytes.view().data(), bytes.view().size()}, follows, listener, reading);
}

}  // namespace

absl::Status ReadSegment(absl::string_view bytes, bool follows, Listener& listener, Reading& reading) {
  SegmentHeader header;
  std::vector<SavedPartition> partitions;
  absl::Status status = ConsumeFirstLine(bytes);
  if (status.ok()) status = Consume(bytes, header);
  while (status.ok() && partitions.size() < header.partitions) status = Consume(bytes, partitions.emplace_back());
  if (!status.ok()) return status;
  header.continues &= follows;
  if (reading.segments++ == 0) reading.first_time = header.time;
  reading.last_time = header.time;
  listener.OnSegment(header, std::move(partitions));
  while (!bytes.empty()) {
    Entry entry;
    if (status = Consume(bytes, entry); !status.ok()) return status;
    ++reading.entries;
    reading.last_time = entry.call.time;
    listener.OnEntry(std::move(entry));
  }
  return status;
}

absl::StatusOr<Reading> ReadJournal(const std::filesystem::path& directory, Listener& listener) {
  const auto segments = ListSegments(directory);
  if (!segments.ok()) return segments.status();
  if (segments->empty()) {
    return absl::NotFoundError(
        absl::StrCat(directory.string(), " holds no journal: its files have names such as ", SegmentName(1)));
  }
  Reading reading;
  std::optional<uint64_t> expected;
  for (const auto& [number, path] : *segments) {
    const absl::Status status = ReadFile(path, expected == number, listener, reading);
    expected = status.ok() ? std::optional(number + 1) : std::nullopt;
    if (absl::IsOutOfRange(status)) {
      reading.cuts.push_back(SegmentName(number));
    } else if (std::error_code error; !status.ok() && (std::filesystem::exists(path, error) || error)) {
      // One that is gone was the oldest of a journal that is still being written.
      reading.damage.push_back(absl::StrCat(SegmentName(number), ": ", status.message()));
    }
  }
  return reading;
}

}  // namespace berth::journal
