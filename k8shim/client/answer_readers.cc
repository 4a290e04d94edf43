#include "k8shim/client/answer_readers.h"

#include <memory>

#include "absl/strings/str_cat.h"
#include "common/json_writer.h"
#include "k8shim/client/wire_json.h"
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

}  // namespace

void AnswerReader::Feed(absl::string_view piece) {
  if (piece.empty()) return;
  if (!splitter_) splitter_ = ChooseSplitter(piece.front());
  std::visit([&](auto& splitter) { splitter.Feed(piece); }, *splitter_);
}

std::string AnswerReader::Envelope() const {
  if (!splitter_) return "";
  if (const auto* list = std::get_if<ListSplitter>(&*splitter_)) return list->envelope();
  const auto* list = std::get_if<wire::ListSplitter>(&*splitter_);
  const std::optional<absl::string_view> metadata = list != nullptr ? list->metadata() : std::nullopt;
  JsonWriter json;
  if (!metadata || !wire::WriteAsJson(*metadata, kListMetadata, json.BeginObject().Key("metadata"))) return "";
  return json.Key("items").BeginArray().EndArray().EndObject().Take();
}

AnswerReader::Splitter AnswerReader::ChooseSplitter(char first) const {
  if (body_ == Body::kWatch) {
    // No text begins below a tab, and no frame's length above.
    if (schema_.empty() || static_cast<uint8_t>(first) >= '\t') return LineSplitter(limit_, FromJson(limit_, sink_));
    return wire::FrameSplitter(limit_, FromProtobuf(limit_, sink_, std::bind_front(WriteEvent, schema_)));
  }
  if (schema_.empty() || first != wire::kMagic.front()) return ListSplitter(limit_, FromJson(limit_, sink_));
  const auto write_item = [schema = schema_](absl::string_view item, JsonWriter& json) {
    return WriteAsJson(item, schema, json);
  };
  return wire::ListSplitter(limit_, FromProtobuf(limit_, sink_, write_item));
}

}  // namespace berth
