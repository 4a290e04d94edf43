#include "core/rest/event_routes.h"

#include "core/rest/event_query.h"
#include "core/rest/yunikorn_json.h"
#include "eventsvc/reading.h"

namespace berth {
namespace {

void WriteRecord(JsonWriter& json, const events::Record& record) {
  const events::Subjects& subjects = record.subjects;
  json.BeginObject().Key("id").Int(static_cast<int64_t>(record.id)).Key("type").Int(static_cast<int>(record.kind.type));
  WriteIfSet(json, "objectID", record.Object());
  WriteIfSet(json, "message", subjects.message);
  WriteIfSet(json, "timestampNano", record.time);
  WriteIfSet(json, "eventChangeType", static_cast<int64_t>(record.kind.change));
  WriteIfSet(json, "eventChangeDetail", static_cast<int64_t>(record.kind.detail));
  WriteIfSet(json, "referenceID", record.Reference());
  json.Key("resource").BeginObject();
  if (!record.amounts.empty()) json.Key("resources").BeginObject();
  for (const auto& [name, value] : record.amounts) {
    WriteIfSet(json.Key(YuniKornName(name)).BeginObject(), "value", value);
    json.EndObject();
  }
  if (!record.amounts.empty()) json.EndObject();
  json.EndObject();
  WriteIfSet(json, "partition", record.partition);
  WriteIfSet(json, "namespace", subjects.scope);
  WriteIfSet(json, "pod", subjects.pod);
  WriteIfSet(json, "node", subjects.node);
  WriteIfSet(json, "queue", subjects.queue);
  json.EndObject();
}

HttpResponse Refuse(const absl::Status& status) {
  if (absl::IsInvalidArgument(status)) return ErrorAnswer(400, status.message());
  return ErrorAnswer(absl::IsFailedPrecondition(status) ? 500 : 503, status.message());
}

void Follow(const std::string& instance, events::Subscription& subscription, HttpStream& stream) {
  JsonWriter json;
  std::vector<std::string> lines = {json.BeginObject().Key("InstanceUUID").String(instance).EndObject().Take()};
  while (stream.Send(lines)) {
    lines.clear();
    const absl::Status status = subscription.Next([&](const events::Record& record) {
      WriteRecord(json, record);
      lines.push_back(json.Take());
    });
    if (status.ok()) continue;
    stream.Send({ErrorAnswer(200, status.message()).body});
    return;
  }
}

}  // namespace

HttpResponse GetEventBatch(const Call& call) {
  const absl::StatusOr<events::Service::Status> status = events::LookIfReadable(call.events);
  const absl::StatusOr<events::Query> query = ReadEventQuery(call.request.query);
  if (!status.ok() || !query.ok()) return Refuse(status.ok() ? query.status() : status.status());
  if (query->count == 0 && !call.request.Query("count").value_or("").empty())
    return ErrorAnswer(400, "Parameter count must be above zero");

  JsonWriter records;
  records.BeginArray();
  // YuniKorn's clients take no records to mean that they should try again from LowestID.
  const uint64_t start = query->start.value_or(status->begin);
  const uint64_t next =
      start < status->begin
          ? status->begin
          : events::ReadPage(
                call.events, *status, *query, [&](const events::Record& record) { WriteRecord(records, record); });
  const std::string list = records.EndArray().Take();

  const bool empty = status->begin == status->end;
  JsonWriter json;
  json.BeginObject().Key("InstanceUUID").String(call.events.instance());
  json.Key("LowestID").Int(empty ? 0 : Clamp(status->begin)).Key("HighestID").Int(empty ? 0 : Clamp(status->end - 1));
  json.Key("NextID").Int(Clamp(next)).Key("EventRecords").Raw(list == "[]" ? "null" : list);
  return JsonAnswer(json.EndObject().Take());
}

HttpResponse GetEventStream(const Call& call) {
  absl::StatusOr<events::Query> query = ReadEventQuery(call.request.query);
  if (!query.ok()) return Refuse(query.status());
  if (query->count > 0 && (query->start || query->last))
    return ErrorAnswer(400, "Parameter count excludes start and last in a stream");
  if (query->count > 0) query->last = query->count;
  auto opened =
      events::Subscription::Open(call.events, *std::move(query), std::string(call.request.Header("host").value_or("")));
  if (!opened.ok()) return Refuse(opened.status());
  HttpResponse response = JsonAnswer("");
  response.stream = [&events = call.events, subscription = std::shared_ptr(*std::move(opened))](HttpStream& stream) {
    Follow(events.instance(), *subscription, stream);
  };
  return response;
}

}  // namespace berth
