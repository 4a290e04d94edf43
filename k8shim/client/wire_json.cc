#include "k8shim/client/wire_json.h"

#include <algorithm>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/time/time.h"
#include "k8shim/client/api_time.h"
#include "k8shim/client/wire_values.h"

namespace berth::wire {
namespace {

using enum Field::Type;
using enum Field::Count;

constexpr Field kCause[] = {Text(1, "reason")};
constexpr Field kDetails[] = {List(Message(4, "causes", kCause)), Integer(5, "retryAfterSeconds")};
constexpr Field kStatus[] = {Text(3, "message"), Text(4, "reason"), Message(5, "details", kDetails),
                             Integer(6, "code")};

// Recursion is as deep as the schema, whatever the input.
class Transcriber {
 public:
  explicit Transcriber(JsonWriter& json) : json_(json) {}

  [[nodiscard]] bool sound() const { return sound_; }

  void WriteMembers(absl::string_view message, Schema schema) {
    const Wanted wanted = Gather(message, schema);
    for (size_t first = 0, end = 0; first < wanted.size(); first = end) {
      const Field& field = *wanted[first].first;
      while (end < wanted.size() && wanted[end].first == &field) ++end;
      WriteMember(field, absl::MakeSpan(wanted).subspan(first, end - first));
    }
  }

 private:
  using Found = std::pair<const Field*, Value>;
  using Wanted = absl::InlinedVector<Found, 16>;

  // With the values of each field together.
  Wanted Gather(absl::string_view message, Schema schema) {
    Wanted wanted;
    while (!message.empty()) {
      const std::optional<Value> value = TakeValue(message);
      sound_ &= value.has_value();
      if (!value) break;
      const Field* field = std::ranges::find(schema, value->number, &Field::number);
      if (field != schema.end()) wanted.emplace_back(field, *value);
    }
    const auto number = [](const Found& found) { return found.second.number; };
    if (!std::ranges::is_sorted(wanted, {}, number)) std::ranges::stable_sort(wanted, {}, number);
    return wanted;
  }

  void WriteMember(const Field& field, absl::Span<const Found> values) {
    const Value& last = values.back().second;
    if (field.count == kList) {
      json_.Key(field.name).BeginArray();
      for (const Found& item : values) WriteValue(field, item.second);
      json_.EndArray();
    } else if (field.count == kMap) {
      json_.Key(field.name).BeginObject();
      for (const Found& entry : values) {
        json_.Key(FindValue(entry.second.bytes, 1).bytes);
        WriteValue(field, FindValue(entry.second.bytes, 2));
      }
      json_.EndObject();
    } else if (field.type == kInline) {
      WriteMembers(last.bytes, field.fields);
    } else if ((field.type != kText && field.type != kTime) || !last.bytes.empty()) {
      json_.Key(field.name);
      WriteValue(field, last);
    }
  }

  void WriteValue(const Field& field, const Value& value) {
    switch (field.type) {
      case kText:
        json_.String(value.bytes);
        return;
      case kInteger:
        json_.Int(static_cast<int64_t>(value.integer));
        return;
      case kFlag:
        json_.Bool(value.integer != 0);
        return;
      case kTime: {
        const absl::Time time = absl::FromUnixSeconds(static_cast<int64_t>(FindValue(value.bytes, 1).integer));
        json_.String(ApiTime(time));
        return;
      }
      case kQuantity:
        json_.String(FindValue(value.bytes, 1).bytes);
        return;
      case kMessage:
      case kInline:
        json_.BeginObject();
        WriteMembers(value.bytes, field.fields);
        json_.EndObject();
        return;
    }
  }

  JsonWriter& json_;
  bool sound_ = true;
};

bool WriteRest(absl::string_view message, Schema schema, JsonWriter& json) {
  Transcriber transcriber(json);
  transcriber.WriteMembers(message, schema);
  json.EndObject();
  return transcriber.sound();
}

}  // namespace

bool WriteAsJson(absl::string_view message, Schema schema, JsonWriter& json) {
  return WriteRest(message, schema, json.BeginObject());
}

bool WriteStatusAsJson(absl::string_view message, JsonWriter& json) {
  return WriteRest(message, kStatus, json.BeginObject().Key("kind").String("Status"));
}

}  // namespace berth::wire
