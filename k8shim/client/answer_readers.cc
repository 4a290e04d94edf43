#include "k8shim/client/answer_readers.h"

#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/json_writer.h"
#include "k8shim/client/json_splitters.h"
#include "k8shim/client/wire_json.h"
#include "k8shim/client/wire_splitters.h"
#include "k8shim/client/wire_values.h"

namespace berth {
namespace {

constexpr wire::Field kListMetadata[] = {wire::Text(2, "resourceVersion"), wire::Text(3, "continue")};

// Makes JSON of one message, and returns whether that was well-formed.
using Transcribe = std::function<bool(absl::string_view message, JsonWriter& json)>;

std::string Oversize(size_t limit) { return absl::StrCat("it exceeds ", limit, " bytes"); }

ObjectSink FromJson(size_t limit, AnswerSink sink) {
  return
      [limit, sink = std::move(sink)](absl::string_view text, bool whole) { sink(text, whole ? "" : Oversize(limit)); };
}

ObjectSink FromProtobuf(size_t limit, AnswerSink sink, Transcribe transcribe) {
  return [limit, sink = std::move(sink), transcribe = std::move(transcribe), json = std::make_shared<JsonWriter>()](
             absl::string_view message, bool whole) {
    const char* flaw = transcribe(message, *json) ? "" : "it is not valid protobuf";
    sink(json->Take(), whole ? flaw : Oversize(limit));
  };
}

bool WriteEvent(wire::Schema schema, absl::string_view event, JsonWriter& json) {
  const absl::string_view type = wire::FindValue(event, 1).bytes;
  const std::optional<absl::string_view> object =
      wire::Unwrap(wire::FindValue(wire::FindValue(event, 2).bytes, 1).bytes);
  json.BeginObject().Key("type").String(type).Key("object");
  const absl::string_view message = object.value_or("");
  const bool sound =
      type == "ERROR" ? wire::WriteStatusAsJson(message, json) : wire::WriteAsJson(message, schema, json);
  json.EndObject();
  return sound && object;
}

std::string EnvelopeOf(const ListSplitter& list) { return list.envelope(); }

std::string EnvelopeOf(const wire::ListSplitter& list) {
  const std::optional<absl::string_view> metadata = list.metadata();
  JsonWriter json;
  if (!metadata || !wire::WriteAsJson(*metadata, kListMetadata, json.BeginObject().Key("metadata"))) return "";
  return json.Key("items").BeginArray().EndArray().EndObject().Take();
}

template <typename Splitter>
class Reader final : public AnswerReader {
 public:
  Reader(size_t limit, ObjectSink sink) : splitter_(limit, std::move(sink)) {}

  void Feed(absl::string_view piece) override { splitter_.Feed(piece); }

  [[nodiscard]] std::string Envelope() const override {
    if constexpr (requires { EnvelopeOf(splitter_); }) return EnvelopeOf(splitter_);
    return "";
  }

 private:
  Splitter splitter_;
};

}  // namespace

std::unique_ptr<AnswerReader> AnswerReader::ForList(absl::string_view start, wire::Schema schema, size_t limit,
                                                    AnswerSink sink) {
  if (schema.empty() || start.front() != wire::kMagic.front())
    return std::make_unique<Reader<ListSplitter>>(limit, FromJson(limit, std::move(sink)));
  const auto write_item = [schema](absl::string_view item, JsonWriter& json) {
    return WriteAsJson(item, schema, json);
  };
  return std::make_unique<Reader<wire::ListSplitter>>(limit, FromProtobuf(limit, std::move(sink), write_item));
}

std::unique_ptr<AnswerReader> AnswerReader::ForWatch(absl::string_view start, wire::Schema schema, size_t limit,
                                                     AnswerSink sink) {
  // No text begins below a tab, and no frame's length above.
  if (schema.empty() || static_cast<uint8_t>(start.front()) >= '\t')
    return std::make_unique<Reader<LineSplitter>>(limit, FromJson(limit, std::move(sink)));
  return std::make_unique<Reader<wire::FrameSplitter>>(
      limit, FromProtobuf(limit, std::move(sink), std::bind_front(WriteEvent, schema)));
}

}  // namespace berth
