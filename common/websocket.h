#pragma once

#include <functional>

#include "absl/time/time.h"
#include "common/http_message.h"
#include "common/tcp_socket.h"

namespace berth {

// Answers an upgrade request with these headers, runs `serve`, and closes the WebSocket. A bad handshake gets a 400.
// Pings are answered whenever the stream sends, and other messages are ignored.
void ServeWebSocket(const TcpSocket& socket, const HttpFields& request_headers, absl::Duration io_timeout,
                    const std::function<void(HttpStream&)>& serve);

}  // namespace berth
