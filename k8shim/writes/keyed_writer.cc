#include "k8shim/writes/keyed_writer.h"

#include <utility>

#include "common/logging.h"

namespace berth::k8shim {
namespace {

constexpr absl::Duration kFirstRetry = absl::Milliseconds(250);
constexpr absl::Duration kLongestRetry = absl::Seconds(30);

}  // namespace

KeyedWriter::KeyedWriter(Lane& lane, Timers& timers, std::string task, Compose compose)
    : lane_(lane), timers_(timers), task_(std::move(task)), compose_(std::move(compose)) {}

void KeyedWriter::Touch(const std::string& key, absl::Duration delay) {
  if (lane_.closed()) return;
  if (const auto [entry, added] = entries_.try_emplace(key); added) {
    Queue(key, delay);
  } else {
    entry->second.again = delay;
  }
}

void KeyedWriter::Queue(const std::string& key, absl::Duration delay) {
  timers_.After(delay, [this, key] { lane_.Await([this, key] { Look(key); }); });
}

void KeyedWriter::Look(const std::string& key) {
  std::optional<Write> write = compose_(key);
  if (!write) {
    entries_.erase(key);
    return;
  }
  entries_.at(key).again.reset();
  lane_.Send(std::move(write->request), [this, key, done = std::move(write->done)](const ApiResult& result) {
    OnResult(key, result, done(result));
  });
}

void KeyedWriter::OnResult(const std::string& key, const ApiResult& result, bool settled) {
  Entry& entry = entries_.at(key);
  if (!settled) {
    if (result.code != http::kConflict) {
      Log(warnings_.LevelAt(timers_.Now()), "cannot %s (%s), trying again: %s", task_, key, result.ToString());
    }
    if (!entry.backoff) entry.backoff.emplace(kFirstRetry, kLongestRetry);
    Queue(key, entry.backoff->Next(result.retry_after));
  } else if (entry.again) {
    entry.backoff.reset();
    Queue(key, *entry.again);
  } else {
    entries_.erase(key);
  }
}

}  // namespace berth::k8shim
