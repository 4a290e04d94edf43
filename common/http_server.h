#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "common/host_port.h"
#include "common/http_message.h"
#include "common/tls.h"

namespace berth {

// Answers one request. It may be copied and called from any thread at any time, even after the server is gone; only
// the first call counts. If every copy is dropped uncalled, the client gets a 500.
using HttpResponder = std::function<void(HttpResponse)>;

// Runs on a thread of the request's own connection, so it may block or compute without delaying others, and must be
// thread-safe. It may also return at once and answer later. An exception becomes a 500.
using HttpHandler = std::function<void(const HttpRequest&, HttpResponder)>;

struct HttpLimits {
  size_t max_header_bytes = size_t{64} << 10;  // Request line included. Beyond it: 431.
  size_t max_body_bytes = size_t{8} << 20;     // Beyond it: 413.
  size_t max_total_bytes = size_t{128} << 20;  // Of all requests over 64 KiB that are in memory. Beyond it: 503.
  size_t max_connections = 256;                // One more replaces the client awaited longest, or else gets 503.
  absl::Duration io_timeout =
      absl::Seconds(60);  // To receive a request, or send an answer. Then the connection closes.
  absl::Duration answer_timeout = absl::Seconds(60);  // For an answer that the handler left for later. Then: 503.
};

// An HTTP/1.1 server with keep-alive. Bodies of 1 KiB or more are sent with gzip to clients that accept it.
class HttpServer {
 public:
  // Listens and serves until destroyed. The error, such as a port in use, names the address. With `tls` it
  // speaks only HTTPS.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const HostPort& address, HttpHandler handler,
                                                           const HttpLimits& limits = {},
                                                           std::optional<TlsContext> tls = std::nullopt);

  // Closes every connection and waits for running handlers to return, but not for answers left for later.
  virtual ~HttpServer() = default;

  // With the real port, if 0 was asked for.
  [[nodiscard]] virtual const HostPort& address() const = 0;
};

}  // namespace berth
