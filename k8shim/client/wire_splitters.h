#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/string_view.h"
#include "k8shim/client/json_splitters.h"

// What json_splitters.h does, for answers in protobuf.
namespace berth::wire {

// For a watch: each event follows its length.
class FrameSplitter {
 public:
  FrameSplitter(size_t limit, ObjectSink sink) : frame_(limit, std::move(sink)) {}

  void Feed(absl::string_view piece);

 private:
  ObjectBuffer frame_;
  int length_bytes_ = 0;  // Read so far.
  uint32_t left_ = 0;
};

// For a list: its items.
class ListSplitter {
 public:
  ListSplitter(size_t limit, ObjectSink sink) : limit_(limit), item_(limit, std::move(sink)) {}

  void Feed(absl::string_view piece);

  // The list's own. Nothing unless the list has come whole.
  [[nodiscard]] std::optional<absl::string_view> metadata() const;

 private:
  enum class Part : uint8_t { kPrefix, kHead, kItem, kMetadata, kOther, kBroken };

  // Each returns how much of the piece it has taken.
  size_t FeedHead(char next);
  size_t FeedBody(absl::string_view piece);

  size_t limit_;
  ObjectBuffer item_;
  std::string head_;
  std::string metadata_;
  Part part_ = Part::kPrefix;
  uint64_t position_ = 0;
  uint64_t body_left_ = 0;
  std::optional<uint64_t> list_end_;  // As a position, once the list has begun within its wrapper.
};

}  // namespace berth::wire
