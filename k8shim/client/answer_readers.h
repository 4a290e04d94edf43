#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "absl/strings/string_view.h"
#include "k8shim/client/json_splitters.h"
#include "k8shim/client/wire_schema.h"
#include "k8shim/client/wire_splitters.h"

namespace berth {

// The text is valid during the call. If there is a problem, it is only good for guessing the object's name.
using AnswerSink = std::function<void(absl::string_view json, absl::string_view problem)>;

// Turns the body of a list or a watch into JSON, an object or an event at a time, in whichever form the server chose to
// send it. Of protobuf it keeps the fields in the schema.
class AnswerReader {
 public:
  enum class Body : uint8_t { kList, kWatch };

  AnswerReader(Body body, wire::Schema schema, size_t limit, AnswerSink sink)
      : body_(body), schema_(schema), limit_(limit), sink_(std::move(sink)) {}

  void Feed(absl::string_view piece);
  // A list without its items. Not valid JSON unless the list has come whole.
  [[nodiscard]] std::string Envelope() const;

 private:
  using Splitter = std::variant<ListSplitter, LineSplitter, wire::ListSplitter, wire::FrameSplitter>;

  [[nodiscard]] Splitter ChooseSplitter(char first) const;

  Body body_;
  wire::Schema schema_;
  size_t limit_;
  AnswerSink sink_;
  std::optional<Splitter> splitter_;  // From the first byte on.
};

}  // namespace berth
