#include <algorithm>

#include "core/views/names.h"
#include "core/views/writing.h"
#include "eventsvc/reading.h"

namespace berth::views {
namespace {

// So that a filter that matches nothing costs no more with a larger history.
constexpr uint64_t kMostSearched = 100'000;
// These two are numbered as events::Type, less one, and as events::Change.
constexpr absl::string_view kTypes[] = {"request", "app", "node", "queue", "usergroup", "partition", "gap"};
constexpr absl::string_view kChanges[] = {"", "set", "add", "remove"};

size_t TypeOf(const events::Record& record) { return static_cast<size_t>(record.kind.type) - 1; }

bool IsFound(const events::Record& record, absl::string_view search) {
  if (search.empty()) return true;
  const events::Subjects& it = record.subjects;
  const auto texts = {it.pod.empty() ? it.task : it.pod, it.application, it.node, it.queue, it.user, it.message,
                      NameOf(record.kind.detail)};
  return std::ranges::any_of(texts, [&](absl::string_view text) { return Mentions(text, search); });
}

void Write(JsonWriter& json, const events::Record& record) {
  const events::Subjects& subjects = record.subjects;
  WriteTime(json.BeginObject().Key("id").Int(Clamp(record.id)), "time", record.time);
  json.Key("type").String(kTypes[TypeOf(record)]);
  WriteText(json, "change", kChanges[static_cast<size_t>(record.kind.change)]);
  WriteText(json, "detail", NameOf(record.kind.detail));
  WriteText(json, "namespace", subjects.scope);
  WriteText(json, "pod", subjects.pod.empty() ? subjects.task : subjects.pod);
  WriteText(json, "application", subjects.application);
  WriteText(json, "node", subjects.node);
  WriteText(json, "queue", subjects.queue);
  WriteText(json, "user", subjects.user);
  WriteText(json, "message", subjects.message);
  json.Key("amounts").BeginObject();
  for (const auto& [name, value] : record.amounts) json.Key(name).Int(value);
  json.EndObject().EndObject();
}

}  // namespace

absl::Status WriteEvents(const Call& call) {
  Parameters& parameters = call.parameters;
  const events::Query query{.partition = call.partition,
                            .application = parameters.Text("application"),
                            .pod = parameters.Text("pod"),
                            .node = parameters.Text("node"),
                            .queue = parameters.Text("queue")};
  const std::string search = parameters.Text("search");
  const std::string scope = parameters.Text("namespace");
  const uint32_t types = parameters.Choices("type", kTypes);
  uint64_t left = parameters.Number("limit", kMaxLimit).value_or(kDefaultLimit);
  const std::optional<uint64_t> before = parameters.Number("before");
  const std::optional<uint64_t> after = parameters.Number("after");
  const absl::StatusOr<events::Service::Status> status = events::LookIfReadable(call.events);
  if (!status.ok()) return status.status();

  const uint64_t end = std::min(status->end, before.value_or(UINT64_MAX));
  const uint64_t begin = std::max(status->begin, after ? *after + 1 : 0);
  uint64_t next = end;  // All from here on have been searched.
  JsonWriter record_json;
  call.json.Key("items").BeginArray();
  while (left > 0 && next > begin && end - next < kMostSearched) {
    const events::Excerpt excerpt = call.events.Before(next);
    if (excerpt.begin == excerpt.end) break;
    std::vector<std::pair<uint64_t, std::string>> matches;
    excerpt.Visit([&](const events::Record& record) {
      if (record.id < begin || !IsChosen(types, TypeOf(record)) || !query.Matches(record) ||
          !Passes(scope, record.subjects.scope) || !IsFound(record, search))
        return;
      Write(record_json, record);
      matches.emplace_back(record.id, record_json.Take());
    });
    next = excerpt.begin;
    for (auto match = matches.rbegin(); match != matches.rend() && left > 0; ++match) {
      call.json.Raw(match->second);
      if (--left == 0) next = match->first;
    }
  }
  call.json.EndArray().Key("instance").String(call.events.instance()).Key("oldest").Int(Clamp(status->begin));
  if (end > 0) call.json.Key("newest").Int(Clamp(end - 1));
  if (next > begin) call.json.Key("older").Int(Clamp(next));
  return absl::OkStatus();
}

}  // namespace berth::views
