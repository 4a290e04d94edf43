#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <thread>

#include "common/json_writer.h"
#include "core/host/host_reader.h"

namespace berth {

// How many applications ran, and how many allocations they had, in each minute of the last day. Thread-safe.
class History {
 public:
  static constexpr size_t kSamples = 1440;

  // Samples now and then once a minute, on a thread of its own, until it is destroyed. The host must outlive it.
  void Start(HostReader& host);
  void Sample(HostReader& host, Nanos now);

  void WriteApplications(JsonWriter& json) const { Write(json, "totalApplications", &Record::applications); }
  void WriteContainers(JsonWriter& json) const { Write(json, "totalContainers", &Record::allocations); }

 private:
  struct Record {
    Nanos time = 0;
    int64_t applications = 0;
    int64_t allocations = 0;
  };

  void Write(JsonWriter& json, absl::string_view key, int64_t Record::* count) const;

  mutable std::mutex mutex_;
  std::deque<Record> records_;
  std::condition_variable_any stop_;
  std::jthread sampler_;  // Last, so that it ends first.
};

}  // namespace berth
