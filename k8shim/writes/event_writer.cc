#include "k8shim/writes/event_writer.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "common/json_writer.h"
#include "common/logging.h"
#include "common/utf8.h"

namespace berth::k8shim {
namespace {

constexpr int kMaxInFlight = 4;
constexpr size_t kMaxBacklog = 10'000;
constexpr size_t kMaxNoteBytes = 1024;

std::string FitNote(const std::string& text) {
  std::string note = RepairUtf8(text);
  if (note.size() <= kMaxNoteBytes) return note;
  size_t end = kMaxNoteBytes;
  while ((static_cast<unsigned char>(note[end]) & 0xC0) == 0x80) --end;
  note.resize(end);
  return note;
}

ApiRequest EventRequest(const Event& event, absl::Time now, uint64_t serial) {
  JsonWriter json;
  json.BeginObject().Key("apiVersion").String("events.k8s.io/v1").Key("kind").String("Event");
  json.Key("metadata").BeginObject();
  json.Key("name").String(absl::StrCat("berth.", absl::Hex(absl::ToUnixNanos(now)), ".", serial)).EndObject();
  json.Key("eventTime").String(absl::FormatTime("%Y-%m-%d%ET%H:%M:%E6SZ", now, absl::UTCTimeZone()));
  json.Key("reportingController").String("berth").Key("reportingInstance").String("berth-k8shim");
  json.Key("regarding").BeginObject().Key("apiVersion").String("v1").Key("kind").String(event.kind);
  json.Key("namespace").String(event.space).Key("name").String(event.name).Key("uid").String(event.uid).EndObject();
  json.Key("type").String(event.warning ? "Warning" : "Normal").Key("action").String(event.action);
  json.Key("reason").String(event.reason).Key("note").String(FitNote(event.note)).EndObject();
  return {.verb = Verb::kPost,
          .path = ApiPath({"apis", "events.k8s.io", "v1", "namespaces", event.space, "events"}),
          .body = json.Take()};
}

}  // namespace

EventWriter::EventWriter(ApiClient& api, Timers& timers, std::function<bool()> must_yield)
    : timers_(timers), lane_(api, timers, {.max_in_flight = kMaxInFlight, .must_yield = std::move(must_yield)}) {}

void EventWriter::Post(const Event& event) {
  if (lane_.backlog() >= kMaxBacklog) {
    NoteLoss("too many wait to be sent");
    return;
  }
  lane_.Await([this, request = EventRequest(event, timers_.WallTime(), ++last_serial_)]() mutable {
    lane_.Send(std::move(request), [this](const ApiResult& result) {
      if (!result.ok()) NoteLoss(result.ToString());
    });
  });
}

void EventWriter::NoteLoss(const std::string& why) {
  if (timers_.Now() < next_warning_) return;
  next_warning_ = timers_.Now() + absl::Minutes(1);
  LogWarning("events are being lost: %s", why);
}

}  // namespace berth::k8shim
