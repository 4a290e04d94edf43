#include "common/json_writer.h"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "common/check.h"
#include "common/utf8.h"

namespace berth {
namespace {

constexpr std::array<bool, 256> kStandsForItself = [] {
  std::array<bool, 256> table{};
  for (size_t byte = ' '; byte <= '~'; ++byte) table[byte] = byte != '"' && byte != '\\';
  return table;
}();

bool IsPlain(absl::string_view text) {
  return std::ranges::all_of(text, [](char c) { return kStandsForItself[static_cast<unsigned char>(c)]; });
}

class Writer : public rapidjson::Writer<rapidjson::StringBuffer> {
 public:
  using rapidjson::Writer<rapidjson::StringBuffer>::Writer;

  // Several times faster than String, which escapes byte by byte.
  void PlainString(absl::string_view text) {
    Prefix(rapidjson::kStringType);
    char* out = os_->Push(text.size() + 2);
    *out = '"';
    *std::ranges::copy(text, out + 1).out = '"';
  }
};

}  // namespace

struct JsonWriter::State {
  rapidjson::StringBuffer buffer;
  Writer writer{buffer};
};

JsonWriter::JsonWriter() : state_(std::make_unique<State>()) {}
JsonWriter::~JsonWriter() = default;

JsonWriter& JsonWriter::BeginObject() {
  state_->writer.StartObject();
  return *this;
}

JsonWriter& JsonWriter::EndObject() {
  state_->writer.EndObject();
  return *this;
}

JsonWriter& JsonWriter::BeginArray() {
  state_->writer.StartArray();
  return *this;
}

JsonWriter& JsonWriter::EndArray() {
  state_->writer.EndArray();
  return *this;
}

// RapidJSON tells a key from a value by its position.
JsonWriter& JsonWriter::Key(absl::string_view key) { return String(key); }

JsonWriter& JsonWriter::String(absl::string_view value) {
  if (IsPlain(value)) {
    state_->writer.PlainString(value);
  } else {
    const std::string repaired = RepairUtf8(value);
    state_->writer.String(repaired.data(), static_cast<rapidjson::SizeType>(repaired.size()));
  }
  return *this;
}

JsonWriter& JsonWriter::Int(int64_t value) {
  state_->writer.Int64(value);
  return *this;
}

JsonWriter& JsonWriter::Double(double value) {
  if (!std::isfinite(value)) return Null();
  state_->writer.Double(value);
  return *this;
}

JsonWriter& JsonWriter::Bool(bool value) {
  state_->writer.Bool(value);
  return *this;
}

JsonWriter& JsonWriter::Null() {
  state_->writer.Null();
  return *this;
}

JsonWriter& JsonWriter::Raw(absl::string_view json) {
  state_->writer.RawValue(json.data(), json.size(), rapidjson::kObjectType);
  return *this;
}

std::string JsonWriter::Take() {
  Check(state_->writer.IsComplete(), "a JSON value is complete when taken");
  std::string text(state_->buffer.GetString(), state_->buffer.GetSize());
  state_->buffer.Clear();
  state_->writer.Reset(state_->buffer);
  return text;
}

}  // namespace berth
