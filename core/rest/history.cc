#include "core/rest/history.h"

#include <chrono>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "core/rest/partition_json.h"

namespace berth {

void History::Start(HostReader& host) {
  Sample(host, absl::GetCurrentTimeNanos());
  sampler_ = std::jthread([this, &host](const std::stop_token& token) {
    while (true) {
      {
        std::unique_lock lock(mutex_);
        if (stop_.wait_for(lock, token, std::chrono::minutes(1), [&] { return token.stop_requested(); })) return;
      }
      Sample(host, absl::GetCurrentTimeNanos());
    }
  });
}

void History::Sample(HostReader& host, Nanos now) {
  Record record{.time = now};
  for (PartitionReader& reader : PartitionReader::All(host)) {
    WorkCount work = CountWork(reader);
    record.applications += work.applications[Stage::kRunning];
    record.allocations += work.allocations;
  }
  const std::scoped_lock lock(mutex_);
  if (records_.size() == kSamples) records_.pop_front();
  records_.push_back(record);
}

void History::Write(JsonWriter& json, absl::string_view key, int64_t Record::* count) const {
  const std::scoped_lock lock(mutex_);
  json.BeginArray();
  for (const Record& record : records_) {
    json.BeginObject().Key("timestamp").Int(record.time).Key(key).String(absl::StrCat(record.*count)).EndObject();
  }
  json.EndArray();
}

}  // namespace berth
