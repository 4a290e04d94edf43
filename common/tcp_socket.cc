#include "common/tcp_socket.h"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <memory>
#include <system_error>

#include "absl/strings/str_cat.h"

namespace berth {
namespace {

void Enable(int fd, int level, int option) {
  const int on = 1;
  setsockopt(fd, level, option, &on, sizeof on);
}

}  // namespace

absl::StatusOr<TcpSocket> TcpSocket::Listen(const HostPort& address) {
  const auto refuse = [&address](absl::string_view why) {
    return absl::UnavailableError(absl::StrCat("cannot listen on ", address.ToString(), ": ", why));
  };
  const addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(address.host.c_str(), absl::StrCat(address.port).c_str(), &hints, &found)) {
    return refuse(gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);

  // A name's IPv4 address is the one that every client tries.
  const addrinfo* chosen = found;
  while (chosen != nullptr && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
  if (chosen == nullptr) chosen = found;

  TcpSocket listener(socket(chosen->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (listener.fd_ >= 0) {
    Enable(listener.fd_, SOL_SOCKET, SO_REUSEADDR);
    if (bind(listener.fd_, chosen->ai_addr, chosen->ai_addrlen) == 0 && listen(listener.fd_, SOMAXCONN) == 0) {
      return listener;
    }
  }
  return refuse(std::generic_category().message(errno));
}

TcpSocket::~TcpSocket() {
  if (fd_ >= 0) close(fd_);
}

uint16_t TcpSocket::LocalPort() const {
  sockaddr_in6 address = {};  // The port has the same place in both families.
  socklen_t size = sizeof address;
  getsockname(fd_, reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin6_port);
}

std::optional<TcpSocket> TcpSocket::Accept() const {
  const int fd = accept4(fd_, nullptr, nullptr, SOCK_CLOEXEC);
  if (fd < 0) return std::nullopt;
  Enable(fd, IPPROTO_TCP, TCP_NODELAY);
  return TcpSocket(fd);
}

bool TcpSocket::Await(int events, Deadline deadline) const {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now()).count();
  if (left <= 0) return false;
  pollfd wanted = {.fd = fd_, .events = static_cast<int16_t>(events)};
  poll(&wanted, 1, static_cast<int>(std::min<int64_t>(left, INT_MAX)));
  return true;
}

bool TcpSocket::StartTls(const TlsContext& context) {
  tls_ = context.Accept(fd_);
  return tls_ != nullptr && fcntl(fd_, F_SETFL, O_NONBLOCK) == 0;
}

bool TcpSocket::AwaitTls(int result, Deadline deadline) const {
  const int error = SSL_get_error(tls_.get(), result);
  ERR_clear_error();
  if (error == SSL_ERROR_WANT_READ) return Await(POLLIN, deadline);
  return error == SSL_ERROR_WANT_WRITE && Await(POLLOUT, deadline);
}

size_t TcpSocket::Read(std::span<char> buffer, Deadline deadline) const {
  while (tls_ != nullptr) {
    size_t count = 0;
    const int result = SSL_read_ex(tls_.get(), buffer.data(), buffer.size(), &count);
    if (result == 1 || !AwaitTls(result, deadline)) return count;
  }
  while (Await(POLLIN, deadline)) {
    const ssize_t count = recv(fd_, buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (count >= 0) return static_cast<size_t>(count);
    if (errno != EAGAIN) break;
  }
  return 0;
}

bool TcpSocket::Write(absl::string_view bytes, Deadline deadline) const {
  while (tls_ != nullptr && !bytes.empty()) {
    size_t count = 0;
    const int result = SSL_write_ex(tls_.get(), bytes.data(), bytes.size(), &count);
    if (result == 1 || !AwaitTls(result, deadline)) return result == 1;
  }
  while (!bytes.empty()) {
    const ssize_t count = send(fd_, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count >= 0) {
      bytes.remove_prefix(static_cast<size_t>(count));
    } else if (errno != EAGAIN || !Await(POLLOUT, deadline)) {
      return false;
    }
  }
  return true;
}

void TcpSocket::Linger(Deadline deadline) const {
  shutdown(fd_, SHUT_WR);
  std::array<char, 4096> discarded{};
  while (Read(discarded, deadline) > 0) {
  }
}

bool TcpSocket::PeerHasClosed() const {
  std::array<char, 4096> discarded{};
  const ssize_t count = recv(fd_, discarded.data(), discarded.size(), MSG_DONTWAIT);
  return count == 0 || (count < 0 && errno != EAGAIN);
}

void TcpSocket::LimitSendBuffer(int bytes) const { setsockopt(fd_, SOL_SOCKET, SO_SNDBUF, &bytes, sizeof bytes); }

void TcpSocket::Shutdown() const { shutdown(fd_, SHUT_RDWR); }

}  // namespace berth
