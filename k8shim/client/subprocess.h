#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "k8shim/client/event_loop.h"

namespace berth {

struct Command {
  std::vector<std::string> argv;                         // The first is looked up in PATH unless it has a slash.
  std::vector<std::pair<std::string, std::string>> env;  // Added to this process's; the last of a name wins.
  absl::Duration timeout;
};

// Runs a program, without a shell or input, while the loop goes on. Destroying this kills it, with its process group.
class Subprocess {
 public:
  // Gets the standard output, of up to 1 MiB, if the program exits with 0. Otherwise the error says why, with the end
  // of its standard error; NotFound means that there is no such program. It runs later, and may destroy the Subprocess.
  using Done = std::function<void(const absl::StatusOr<std::string>&)>;

  Subprocess(EventLoop& loop, const Command& command, Done done);
  ~Subprocess();
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;

 private:
  struct Pipe {
    int fd = -1;
    std::string text;
  };

  absl::Status Spawn(const Command& command);
  int OpenPipe(Pipe& pipe);
  void Drain(Pipe& pipe);
  void Close(Pipe& pipe);
  void Poll();
  void Finish(const absl::Status& status);
  void Kill();

  EventLoop& loop_;
  Done done_;
  absl::Duration timeout_;
  absl::Duration started_ = EventLoop::Now();
  pid_t pid_ = 0;
  Pipe output_;
  Pipe errors_;
  Timer timer_;
};

}  // namespace berth
