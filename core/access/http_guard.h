#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "common/http_message.h"

namespace berth {

// Decides who may read over HTTP. Safe on any thread.
struct HttpGuard {
  // Has one token to a line, and is read for each request. Empty if none is needed.
  std::string token_file;
  // Besides the server's own, as in "https://ops.example.com".
  std::vector<std::string> websocket_origins;

  // Fails if the file would let nobody in.
  [[nodiscard]] absl::Status Check() const;
  // Nothing if the request may go on.
  [[nodiscard]] std::optional<HttpResponse> Refuse(const HttpRequest& request) const;
};

}  // namespace berth
