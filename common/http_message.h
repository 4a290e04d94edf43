#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace berth {

// Names and values in the order sent. A name may repeat.
using HttpFields = std::vector<std::pair<std::string, std::string>>;

struct HttpRequest {
  std::string method;             // A HEAD request arrives as "GET"; the server leaves out the answer's body.
  std::vector<std::string> path;  // Percent-decoded, without empty segments: "/a//b%2Fc/" is {"a", "b/c"}.
  HttpFields query;               // Percent-decoded.
  HttpFields headers;             // Names are in lower case.
  std::string body;

  // The first value under that name.
  [[nodiscard]] std::optional<absl::string_view> Query(absl::string_view name) const;
  [[nodiscard]] std::optional<absl::string_view> Header(absl::string_view lower_case_name) const;
};

// An answer without end, in lines. Each is a message of its own if the client asked for a WebSocket.
class HttpStream {
 public:
  virtual ~HttpStream() = default;
  // Lines have no newline of their own. With none, it only looks at the connection. False once the client has gone,
  // or has read nothing for the server's I/O timeout.
  virtual bool Send(const std::vector<std::string>& lines) = 0;
};

struct HttpResponse {
  int status = 200;
  std::string content_type = "application/json";
  HttpFields headers;  // Control characters in them are sent as spaces.
  std::string body;
  // If set, it runs on the connection's thread in place of the body, and the connection ends with it.
  std::function<void(HttpStream&)> stream;

  static HttpResponse Json(int status, std::string body);
  static HttpResponse Text(int status, std::string body);
};

// Fills in the path and query of `request` from a target such as "/a/b?c=d". InvalidArgument if it is malformed.
absl::Status ParseHttpTarget(absl::string_view target, HttpRequest& request);

// Whether the value of an Accept-Encoding header allows gzip.
[[nodiscard]] bool AcceptsGzip(absl::string_view accept_encoding);

}  // namespace berth
