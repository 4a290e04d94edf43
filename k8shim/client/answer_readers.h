#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "absl/strings/string_view.h"
#include "k8shim/client/wire_schema.h"

// Turn the body of a list or a watch into JSON, an object or an event at a time, in whichever form the server chose to
// send it. Of protobuf they keep the fields in the schema.
namespace berth {

// The text is valid during the call. If there is a problem, it is only good for guessing the object's name.
using AnswerSink = std::function<void(absl::string_view json, absl::string_view problem)>;

class AnswerReader {
 public:
  // Both need the first piece that is not empty, to tell the form by. It is not fed.
  static std::unique_ptr<AnswerReader> ForList(absl::string_view start, wire::Schema schema, size_t limit,
                                               AnswerSink sink);
  static std::unique_ptr<AnswerReader> ForWatch(absl::string_view start, wire::Schema schema, size_t limit,
                                                AnswerSink sink);
  virtual ~AnswerReader() = default;

  virtual void Feed(absl::string_view piece) = 0;
  // A list without its items. Not valid JSON unless the list has come whole.
  [[nodiscard]] virtual std::string Envelope() const = 0;
};

}  // namespace berth
