#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "shimlib/core_tls.h"
#include "shimlib/stream_listener.h"

namespace berth {

class Transport;

// A shim's stream to the core: says Hello, asks the listener for a snapshot on every connection, sends changes in
// batches and reconnects until it is destroyed or a newer shim takes over. Create it once the shim's knowledge is
// complete. Use and destroy it on the shim's thread.
class CoreStream {
 public:
  struct Options {
    // HOST:PORT
    std::string address;
    CoreTls tls;
    std::string partition;
    std::string shim_name;
    // When this process started. It gives the epoch, so the shim that started last wins.
    absl::Time start_time;
    uint32_t max_unconfirmed = 0;
    bool dry_run = false;  // As in berth.v1.Hello.
    // Says nothing on its streams, and so takes no partition, until TakeOver.
    bool standby = false;
    // A change is sent at once after a quiet spell, and otherwise shares a message with those of this interval.
    absl::Duration batch_interval = absl::Milliseconds(50);
    // When this much waits to be sent, besides the size of the snapshot, a new stream and snapshot replace it.
    size_t max_backlog_bytes = size_t{32} * 1024 * 1024;
  };

  // Both run a task later on the shim's thread. `post` keeps order and is called from any thread.
  struct Executor {
    std::function<void(std::function<void()>)> post;
    std::function<void(absl::Duration, std::function<void()>)> after;
  };

  // The listener must outlive this. Tasks that run after this is destroyed do nothing.
  CoreStream(Options options, Executor executor, StreamListener& listener);
  ~CoreStream();
  CoreStream(const CoreStream&) = delete;
  CoreStream& operator=(const CoreStream&) = delete;

  // Whether a stream is open, even a silent one.
  [[nodiscard]] bool reachable() const { return stream_ > last_ended_stream_; }
  // Ends standing by, and does nothing after that. `since` replaces `start_time`. The listener may be called inside.
  void TakeOver(absl::Time since);

 private:
  std::function<void()> WhileAlive(std::function<void()> task);
  void Open(uint64_t stream);
  void Greet();
  void Receive(uint64_t stream, const std::string& message);
  void End(uint64_t stream, const absl::Status& why);
  void Send(std::string message);
  void ScheduleFlush();
  void FlushAndRest();

  Options options_;
  const Executor executor_;
  StreamListener& listener_;
  const std::shared_ptr<bool> alive_ = std::make_shared<bool>(true);
  // Set on the transport's thread, so that decisions still queued behind it are dropped.
  std::atomic<uint64_t> last_ended_stream_ = 0;

  uint64_t stream_ = 0;
  std::unique_ptr<UpdateWriter> writer_;
  bool in_snapshot_ = false;
  size_t snapshot_bytes_ = 0;
  bool pending_ = false;
  bool flush_scheduled_ = false;
  bool outage_logged_ = false;
  std::unique_ptr<Transport> transport_;
};

}  // namespace berth
