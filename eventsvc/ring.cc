#include "eventsvc/ring.h"

#include <algorithm>

#include "eventsvc/packing.h"

namespace berth::events {
namespace {

struct Frame {
  int64_t time = 0;
  uint64_t records = 0;
  absl::string_view partition;
  absl::string_view piece;
};

// Braces evaluate in order.
Frame TakeFrame(absl::string_view& bytes) {
  return {static_cast<int64_t>(TakeNumber(bytes)), TakeNumber(bytes), TakeText(bytes), TakeText(bytes)};
}

}  // namespace

void Excerpt::Visit(absl::FunctionRef<void(const Record&)> visit) const {
  Record record{.id = first_stored};
  for (absl::string_view rest = bytes; !rest.empty() && record.id < end;) {
    const Frame frame = TakeFrame(rest);
    if (record.id + frame.records <= begin) {
      record.id += frame.records;
      continue;
    }
    record.time = frame.time;
    record.partition = frame.partition;
    Unpack(frame.piece, record, [&](const Record& each) {
      if (each.id >= begin && each.id < end) visit(each);
    });
  }
}

void Ring::Append(int64_t time, absl::string_view partition, const Batch& batch) {
  for (const Batch::Piece& piece : batch.pieces()) {
    const size_t most = (4 * kMostNumberBytes) + partition.size() + piece.bytes.size();
    if (segments_.empty() || segments_.back().bytes.size() + most > segments_.back().bytes.capacity()) {
      if (!segments_.empty()) segments_.back().bytes.shrink_to_fit();
      segments_.emplace_back(Segment{.first = end_}).bytes.reserve(std::max(most, Batch::kPieceBytes));
    }
    Segment& segment = segments_.back();
    const size_t start = segment.bytes.size();
    segment.bytes.resize(start + most);
    const char* end =
        PutText(piece.bytes, PutText(partition, PutNumber(piece.records, PutNumber(time, &segment.bytes[start]))));
    segment.bytes.resize(end - segment.bytes.data());
    bytes_ += segment.bytes.size() - start;
    segment.newest = time;
    segment.end = end_ += piece.records;
    SetCapacity(capacity_);
  }
}

void Ring::SetCapacity(uint64_t records) {
  capacity_ = records;
  if (end_ - begin_ > capacity_) DropBefore(end_ - capacity_);
}

void Ring::DropOlderThan(int64_t time) {
  while (!segments_.empty() && segments_.front().newest < time) DropBefore(segments_.front().end);
  if (segments_.empty()) return;
  uint64_t id = segments_.front().first;
  absl::string_view rest = segments_.front().bytes;
  for (Frame frame = TakeFrame(rest); frame.time < time; frame = TakeFrame(rest)) id += frame.records;
  DropBefore(id);
}

void Ring::DropBefore(uint64_t id) {
  begin_ = std::max(begin_, id);
  while (!segments_.empty() && segments_.front().end <= begin_) {
    bytes_ -= segments_.front().bytes.size();
    segments_.pop_front();
  }
}

Excerpt Ring::Around(uint64_t id) const {
  const Segment& segment = *std::ranges::upper_bound(segments_, id, {}, &Segment::end);
  return {std::max(segment.first, begin_), segment.end, segment.first, segment.bytes};
}

}  // namespace berth::events
