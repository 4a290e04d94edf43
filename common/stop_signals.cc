#include "common/stop_signals.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "common/check.h"

namespace berth {
namespace {

int TakeOverSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  Check(pthread_sigmask(SIG_BLOCK, &signals, nullptr) == 0, "signals can be blocked");
  Check(std::signal(SIGPIPE, SIG_IGN) != SIG_ERR, "SIGPIPE can be ignored");
  return signalfd(-1, &signals, SFD_CLOEXEC);
}

}  // namespace

StopSignals::StopSignals() : signal_fd_(TakeOverSignals()), request_fd_(eventfd(0, EFD_CLOEXEC)) {
  Check(signal_fd_ >= 0 && request_fd_ >= 0, "descriptors are available at start");
}

StopSignals::~StopSignals() {
  close(signal_fd_);
  close(request_fd_);
}

StopCause StopSignals::Wait() {
  std::array<pollfd, 2> sources = {{{.fd = signal_fd_, .events = POLLIN}, {.fd = request_fd_, .events = POLLIN}}};
  while (poll(sources.data(), sources.size(), -1) < 0) Check(errno == EINTR, "poll fails only when interrupted");
  return sources[0].revents != 0 ? StopCause::kSignal : StopCause::kRequest;
}

void StopSignals::RequestStop() { eventfd_write(request_fd_, 1); }

}  // namespace berth
