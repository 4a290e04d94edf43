#pragma once

#include <google/protobuf/message_lite.h>

#include <deque>
#include <string>

#include "absl/strings/string_view.h"

namespace berth {

// The responses of one method that are not written yet, batched and serialised. Not thread-safe.
class Outbox {
 public:
  // A message takes no more items once it has this size. No item comes near it, so a message stays below 4 MiB.
  static constexpr size_t kBatchBytes = size_t{256} << 10;

  // Adds an item to the response's repeated `field`. `more` holds further fields of the item, already serialised.
  // A reader that takes each message's fields in the order of their numbers sees the items in the order added.
  void Add(int field, const google::protobuf::MessageLite& item, absl::string_view more = "");
  // The oldest message. There must be one.
  std::string Take();

  [[nodiscard]] bool empty() const { return messages_.empty(); }
  [[nodiscard]] size_t bytes() const { return bytes_; }

 private:
  std::deque<std::string> messages_;
  size_t bytes_ = 0;
  int last_field_ = 0;
};

struct Outboxes {
  Outbox allocations;
  Outbox applications;
  Outbox nodes;
};

}  // namespace berth
