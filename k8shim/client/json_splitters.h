#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "absl/strings/string_view.h"

// Cut the API server's answers into single objects as they arrive, so that memory is bounded by one object and a bad
// one spoils nothing else. They do not validate JSON. Pieces may end anywhere.
namespace berth {

// Gets one object's text, valid during the call. One over the limit comes cut short, with `whole` false.
using ObjectSink = std::function<void(absl::string_view text, bool whole)>;

// Gathers one object's text, up to a limit.
class ObjectBuffer {
 public:
  ObjectBuffer(size_t limit, ObjectSink sink) : limit_(limit), sink_(std::move(sink)) {}

  void Append(absl::string_view part);
  void Finish(absl::string_view last_part);

 private:
  size_t limit_;
  ObjectSink sink_;
  std::string text_;
  bool whole_ = true;
};

// For a watch: an object to a line.
class LineSplitter {
 public:
  LineSplitter(size_t limit, ObjectSink sink) : line_(limit, std::move(sink)) {}

  void Feed(absl::string_view piece);

 private:
  ObjectBuffer line_;
};

// For a list: the objects in the top-level "items".
class ListSplitter {
 public:
  ListSplitter(size_t limit, ObjectSink sink) : limit_(limit), item_(limit, std::move(sink)) {}

  void Feed(absl::string_view piece);

  // The list without its items, cut short at the limit.
  [[nodiscard]] const std::string& envelope() const { return envelope_; }

 private:
  // Follows strings and nesting. Each returns what is left of the piece when its part of the list ends.
  absl::string_view FeedEnvelope(absl::string_view piece);
  absl::string_view FeedItem(absl::string_view piece);
  // Whether `c` is outside every string.
  bool IsStructure(char c);

  size_t limit_;
  ObjectBuffer item_;
  std::string envelope_;
  int envelope_depth_ = 0;
  int item_depth_ = 0;
  bool in_items_ = false;
  bool in_string_ = false;
  bool escaped_ = false;
};

}  // namespace berth
