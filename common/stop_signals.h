#pragma once

#include <cstdint>

namespace berth {

enum class StopCause : uint8_t { kSignal, kRequest };

// Lets main sleep until the process should end. Construct one, before any thread starts: it blocks SIGTERM and SIGINT
// for good, which later threads inherit, and ignores SIGPIPE.
class StopSignals {
 public:
  StopSignals();
  ~StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;

  // Blocks until SIGTERM or SIGINT arrives or RequestStop is called. One that came earlier counts.
  StopCause Wait();

  // Safe on any thread.
  void RequestStop();

 private:
  int signal_fd_;
  int request_fd_;
};

}  // namespace berth
