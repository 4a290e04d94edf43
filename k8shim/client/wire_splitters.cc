#include "k8shim/client/wire_splitters.h"

#include "k8shim/client/wire_values.h"

namespace berth::wire {
namespace {

constexpr int kLengthBytes = 4;
constexpr size_t kLongestHead = 20;
constexpr uint32_t kMetadataField = 1;
constexpr uint32_t kItemsField = 2;

}  // namespace

void FrameSplitter::Feed(absl::string_view piece) {
  while (!piece.empty()) {
    for (; length_bytes_ < kLengthBytes; ++length_bytes_) {
      if (piece.empty()) return;
      left_ = (left_ << 8) | static_cast<uint8_t>(piece.front());
      piece.remove_prefix(1);
    }
    const absl::string_view part = piece.substr(0, left_);
    piece.remove_prefix(part.size());
    left_ -= part.size();
    if (left_ > 0) return frame_.Append(part);
    length_bytes_ = 0;
    frame_.Finish(part);
  }
}

void ListSplitter::Feed(absl::string_view piece) {
  while (!piece.empty() && part_ != Part::kBroken)
    piece.remove_prefix(part_ == Part::kPrefix || part_ == Part::kHead ? FeedHead(piece.front()) : FeedBody(piece));
}

std::optional<absl::string_view> ListSplitter::metadata() const {
  if (part_ != Part::kHead || !head_.empty() || !list_end_ || position_ < *list_end_) return std::nullopt;
  return metadata_;
}

size_t ListSplitter::FeedHead(char next) {
  head_ += next;
  ++position_;
  if (part_ == Part::kPrefix) {
    if (head_.size() == kMagic.size()) part_ = std::exchange(head_, "") == kMagic ? Part::kHead : Part::kBroken;
    return 1;
  }
  absl::string_view bytes = head_;
  const std::optional<Head> head = TakeHead(bytes);
  if (!head) {
    if (head_.size() == kLongestHead) part_ = Part::kBroken;
    return 1;
  }
  const bool in_list = list_end_ && position_ - head_.size() < *list_end_;
  const uint64_t end = in_list ? *list_end_ : UINT64_MAX;
  head_.clear();
  body_left_ = head->length;
  if (position_ > end || head->length > end - position_) {
    part_ = Part::kBroken;
  } else if (!list_end_ && head->number == kWrappedField) {
    list_end_ = position_ + head->length;
  } else if (head->length == 0) {
    part_ = Part::kHead;
  } else if (in_list && head->number == kItemsField) {
    part_ = Part::kItem;
  } else if (in_list && head->number == kMetadataField) {
    metadata_.clear();
    part_ = head->length <= limit_ ? Part::kMetadata : Part::kBroken;
  } else {
    part_ = Part::kOther;
  }
  return 1;
}

size_t ListSplitter::FeedBody(absl::string_view piece) {
  const absl::string_view part = piece.substr(0, body_left_);
  position_ += part.size();
  body_left_ -= part.size();
  if (part_ == Part::kItem) body_left_ == 0 ? item_.Finish(part) : item_.Append(part);
  if (part_ == Part::kMetadata) metadata_.append(part.data(), part.size());
  if (body_left_ == 0) part_ = Part::kHead;
  return part.size();
}

}  // namespace berth::wire
