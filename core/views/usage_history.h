#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "core/model/nanos.h"

namespace berth {
class HostReader;
}  // namespace berth

namespace berth::views {

// How much of each resource each partition had and used over the last day. Thread-safe.
class UsageHistory {
 public:
  struct Point {
    Nanos time = 0;
    int64_t capacity = 0;
    int64_t allocated = 0;
    int64_t foreign = 0;
    int64_t pending = 0;
  };

  // Samples on a thread of its own, until it is destroyed. The host must outlive it.
  void Start(HostReader& host);
  void Sample(HostReader& host, Nanos now);

  // At most a few hundred from the last `span`, oldest first.
  [[nodiscard]] std::vector<Point> Points(const std::string& partition, const std::string& resource, Nanos span,
                                          Nanos now) const;

 private:
  struct Record {
    Nanos time = 0;
    uint64_t serial = 0;
    std::map<std::string, Point> resources;
  };
  struct Series {
    std::deque<Record> fine;
    std::deque<Record> coarse;
    uint64_t samples = 0;
  };

  mutable std::mutex mutex_;
  std::map<std::string, Series> partitions_;
  std::condition_variable_any stop_;
  std::jthread sampler_;  // Last, so that it ends first.
};

}  // namespace berth::views
