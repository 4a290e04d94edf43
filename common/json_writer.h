#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/strings/string_view.h"

namespace berth {

// Writes one compact JSON value. Any bytes may be given as a key or string: control characters are escaped and invalid
// UTF-8 becomes U+FFFD. Calls must nest as JSON does. Not thread-safe.
//
//   JsonWriter json;
//   json.BeginObject().Key("name").String(name).Key("cpu").Int(4).EndObject();
//   std::string text = json.Take();
class JsonWriter {
 public:
  JsonWriter();
  ~JsonWriter();
  JsonWriter(const JsonWriter&) = delete;
  JsonWriter& operator=(const JsonWriter&) = delete;

  JsonWriter& BeginObject();
  JsonWriter& EndObject();
  JsonWriter& BeginArray();
  JsonWriter& EndArray();
  JsonWriter& Key(absl::string_view key);

  JsonWriter& String(absl::string_view value);
  JsonWriter& Int(int64_t value);
  // NaN and the infinities, which JSON lacks, become null.
  JsonWriter& Double(double value);
  JsonWriter& Bool(bool value);
  JsonWriter& Null();
  // A value that is JSON already, such as another writer's text. Never users' text.
  JsonWriter& Raw(absl::string_view json);

  // Returns the text, which must be complete, and makes the writer ready for another value.
  [[nodiscard]] std::string Take();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace berth
