#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "common/host_port.h"
#include "common/tls.h"

namespace berth {

// Owns a TCP socket whose calls block until a deadline. Shutdown may be called from another thread, to interrupt them.
class TcpSocket {
 public:
  using Deadline = std::chrono::steady_clock::time_point;

  // Errors name the address.
  static absl::StatusOr<TcpSocket> Listen(const HostPort& address);

  // Takes over a connected descriptor.
  explicit TcpSocket(int fd) : fd_(fd) {}
  TcpSocket(TcpSocket&& other) noexcept : fd_(std::exchange(other.fd_, -1)), tls_(std::move(other.tls_)) {}
  TcpSocket& operator=(TcpSocket&&) = delete;
  ~TcpSocket();

  [[nodiscard]] uint16_t LocalPort() const;

  // Waits for a connection. Nullopt after Shutdown, or if the system has no room for one.
  [[nodiscard]] std::optional<TcpSocket> Accept() const;

  // From now on Read and Write speak TLS, as the server. The process must ignore SIGPIPE. False on failure.
  [[nodiscard]] bool StartTls(const TlsContext& context);

  // The number of bytes read; 0 at the end of the stream, on failure or at the deadline.
  [[nodiscard]] size_t Read(std::span<char> buffer, Deadline deadline) const;
  // False on failure or at the deadline.
  [[nodiscard]] bool Write(absl::string_view bytes, Deadline deadline) const;

  // Ends our side and discards input until the peer ends its own, because closing over unread input resets the
  // connection and may destroy our last answer.
  void Linger(Deadline deadline) const;
  void Shutdown() const;

  // Discards input, and says whether the peer has closed its side.
  [[nodiscard]] bool PeerHasClosed() const;
  // Bounds what the system holds for a peer that does not read.
  void LimitSendBuffer(int bytes) const;
  [[nodiscard]] int fd() const { return fd_; }
  [[nodiscard]] bool speaks_tls() const { return tls_ != nullptr; }

 private:
  [[nodiscard]] bool Await(int events, Deadline deadline) const;
  // After a TLS call that gave `result`: whether to repeat it.
  [[nodiscard]] bool AwaitTls(int result, Deadline deadline) const;

  int fd_;
  TlsContext::Session tls_{nullptr, nullptr};
};

}  // namespace berth
