#include "core/views/changes.h"

#include <memory>

#include "core/rest/answers.h"

namespace berth::views {
namespace {

constexpr absl::Duration kLookEvery = absl::Milliseconds(200);
constexpr absl::Duration kLeastPause = absl::Seconds(1);
constexpr absl::Duration kLongestSilence = absl::Seconds(5);

void Follow(events::Service& events, HttpStream& stream) {
  uint64_t told_end = UINT64_MAX;
  absl::Time told_at = absl::InfinitePast();
  absl::Time changed;
  for (bool open = true; open; absl::SleepFor(kLookEvery)) {
    // Waiting for a record would wake this thread for each batch of them.
    const events::Service::Status status = events.Await(0, std::chrono::milliseconds(0));
    if (status.stopping) return;
    const absl::Time now = absl::Now();
    std::vector<std::string> lines;
    if (now - told_at >= (status.end == told_end ? kLongestSilence : kLeastPause)) {
      if (std::exchange(told_end, status.end) != status.end) changed = now;
      told_at = now;
      JsonWriter json;
      json.BeginObject().Key("instance").String(events.instance()).Key("changed").Int(absl::ToUnixMillis(changed));
      lines.push_back(json.EndObject().Take());
    }
    open = stream.Send(lines);
  }
}

}  // namespace

HttpResponse FollowChanges(events::Service& events) {
  if (!events.OpenStream("")) return ErrorAnswer(503, "Too many streaming connections");
  const std::shared_ptr<events::Service> held(&events,
                                              [](events::Service* service) { service->CloseStream("", false); });
  HttpResponse response = JsonAnswer("");
  response.stream = [held](HttpStream& stream) { Follow(*held, stream); };
  return response;
}

}  // namespace berth::views
