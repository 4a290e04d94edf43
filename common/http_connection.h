#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "common/http_message.h"
#include "common/http_server.h"
#include "common/tcp_socket.h"

namespace berth {

// The server's side of HTTP/1.1 on one socket: Receive and Send alternate. The arguments must outlive it.
class HttpConnection {
 public:
  // `total_bytes` counts the large requests of all the server's connections.
  HttpConnection(const TcpSocket& socket, const HttpLimits& limits, std::atomic<size_t>& total_bytes)
      : socket_(socket), limits_(limits), total_bytes_(total_bytes) {}
  HttpConnection(const HttpConnection&) = delete;
  HttpConnection& operator=(const HttpConnection&) = delete;
  ~HttpConnection() { Hold(0); }

  // Nullopt if the connection is over. A request that is malformed or too large is answered here, and ends it.
  std::optional<HttpRequest> Receive();

  // False if the connection is over.
  bool Send(HttpResponse response);

 private:
  void SendStream(const std::string& head, const std::function<void(HttpStream&)>& serve);
  void Refuse(int status, const std::string& why);
  // Counts the request as having this size. False if there is no room for that.
  bool Hold(size_t bytes);

  const TcpSocket& socket_;
  const HttpLimits& limits_;
  std::atomic<size_t>& total_bytes_;
  size_t held_bytes_ = 0;
  std::string unread_;

  // What the last request asked of its answer.
  bool keep_alive_ = false;
  bool headers_only_ = false;
  bool gzip_ = false;
  unsigned version_ = 11;
  std::optional<HttpFields> upgrade_;  // Its headers, if it asked for a WebSocket.
};

}  // namespace berth
