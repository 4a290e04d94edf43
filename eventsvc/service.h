#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "absl/time/clock.h"
#include "eventsvc/ring.h"
#include "eventsvc/settings.h"

namespace berth::events {

// Keeps the history. The engine hands records to an intake, whose lock nobody holds for longer than a swap; a thread
// moves them to the ring, and readers copy from there. Thread-safe.
class Service {
 public:
  struct Options {
    std::function<int64_t()> clock = absl::GetCurrentTimeNanos;  // Unix nanoseconds.
    size_t intake_bytes = size_t{64} << 20;                      // What comes beyond this is dropped.
  };

  struct Status {
    Settings settings;
    uint64_t begin = 0;  // Of the ids held.
    uint64_t end = 0;
    size_t bytes = 0;
    uint64_t dropped = 0;
    uint64_t streams = 0;
    uint64_t readers_cut_off = 0;
    bool stopping = false;
  };

  Service() : Service(Options()) {}
  explicit Service(Options options);
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service();

  // These two never wait for the ring, and take effect in the order of the calls.
  void Submit(int64_t time, const std::string& partition, Batch batch);
  void Configure(const Settings& settings);
  // Ends every wait, for good.
  void Stop();

  [[nodiscard]] const std::string& instance() const { return instance_; }
  // Includes all that was submitted before the call.
  Status Look();
  // Records from `id` on. If that is no longer held it begins later, and if it is yet to come it is empty.
  Excerpt From(uint64_t id);
  // Records up to, but without, `id`. Empty if none is held.
  Excerpt Before(uint64_t id);
  // Until there is a record with this id, recording ends, or the time is up. Unlike Look, it leaves the intake alone.
  Status Await(uint64_t id, std::chrono::milliseconds longest);

  // False if there are too many. `host` may be empty, and then has no limit of its own.
  bool OpenStream(const std::string& host);
  void CloseStream(const std::string& host, bool cut_off);

 private:
  struct Arrival {
    int64_t time = 0;
    std::string partition;
    Batch batch;
    uint64_t dropped = 0;  // After it.
    std::optional<Settings> settings;
  };

  void Run();
  // These need mutex_.
  void Drain();
  void Store(const Arrival& arrival);
  [[nodiscard]] Status CurrentStatus() const;
  void NoteGap(const std::string& message);

  const Options options_;
  const std::string instance_;

  std::mutex intake_mutex_;  // Guards the next three. Taken after mutex_, if with it.
  std::vector<Arrival> intake_;
  size_t intake_bytes_ = 0;
  bool closing_ = false;
  std::condition_variable arrived_;

  std::mutex mutex_;  // Guards the next four.
  Ring ring_;
  Status status_;
  int64_t newest_ = 0;
  std::map<std::string, uint64_t> streams_by_host_;
  std::condition_variable stored_;

  std::thread thread_;
};

}  // namespace berth::events
