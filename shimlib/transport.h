#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "shimlib/core_tls.h"

namespace berth {

// Keeps one call of berth.v1.Scheduler/Schedule open, and opens the next soon after it ends. Streams are numbered from
// 1. Messages are serialized bytes. Thread-safe.
class Transport {
 public:
  // Called on the transport's own thread.
  struct Callbacks {
    std::function<void(uint64_t stream)> opened;
    std::function<void(uint64_t stream, std::string message)> received;
    // Also for a stream that never opened. Returns whether to try again.
    std::function<bool(uint64_t stream, absl::Status why)> ended;
  };

  // Starts connecting at once.
  Transport(std::string address, CoreTls tls, Callbacks callbacks);
  // Cancels the call. No callback runs once this has returned.
  ~Transport();
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;

  // Queues the message without blocking, and returns how many bytes now wait. Drops it if that stream has ended.
  size_t Send(uint64_t stream, std::string message);
  // Ends that stream, if it is still open.
  void Cancel(uint64_t stream);

 private:
  class Worker;
  std::unique_ptr<Worker> worker_;
};

}  // namespace berth
