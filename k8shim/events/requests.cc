#include "k8shim/events/requests.h"

#include "absl/strings/str_cat.h"
#include "common/json_writer.h"
#include "common/utf8.h"
#include "k8shim/client/api_time.h"

namespace berth::k8shim {
namespace {

constexpr size_t kMaxNoteBytes = 1024;

std::string FitNote(const std::string& text) { return std::string(CutUtf8(RepairUtf8(text), kMaxNoteBytes)); }

std::string NameOf(const Occurrences& occurrences) {
  return absl::StrCat("berth.", absl::Hex(absl::ToUnixNanos(occurrences.first)), ".", occurrences.serial);
}

void WriteSeries(JsonWriter& json, const Occurrences& occurrences) {
  json.Key("series").BeginObject().Key("count").Int(occurrences.count);
  json.Key("lastObservedTime").String(ApiMicroTime(occurrences.last)).EndObject();
}

}  // namespace

ApiRequest CreateEventRequest(const Event& event, const Occurrences& occurrences) {
  JsonWriter json;
  json.BeginObject().Key("apiVersion").String("events.k8s.io/v1").Key("kind").String("Event");
  json.Key("metadata").BeginObject().Key("name").String(NameOf(occurrences)).EndObject();
  json.Key("eventTime").String(ApiMicroTime(occurrences.first));
  if (occurrences.count > 1) WriteSeries(json, occurrences);
  json.Key("reportingController").String("berth").Key("reportingInstance").String("berth-k8shim");
  json.Key("regarding").BeginObject().Key("apiVersion").String("v1").Key("kind").String(event.kind);
  json.Key("namespace").String(event.space).Key("name").String(event.name).Key("uid").String(event.uid).EndObject();
  json.Key("type").String(event.warning ? "Warning" : "Normal").Key("action").String(event.action);
  json.Key("reason").String(event.reason).Key("note").String(FitNote(event.note)).EndObject();
  const std::string space = event.space.empty() ? "default" : event.space;
  return {.verb = Verb::kPost,
          .path = ApiPath({"apis", "events.k8s.io", "v1", "namespaces", space, "events"}),
          .body = json.Take()};
}

ApiRequest UpdateSeriesRequest(const std::string& space, const Occurrences& occurrences) {
  JsonWriter json;
  WriteSeries(json.BeginObject(), occurrences);
  return {.verb = Verb::kMergePatch,
          .path = ApiPath({"apis", "events.k8s.io", "v1", "namespaces", space, "events", NameOf(occurrences)}),
          .body = json.EndObject().Take()};
}

}  // namespace berth::k8shim
