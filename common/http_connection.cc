#include "common/http_connection.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <sstream>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/gzip.h"
#include "common/websocket.h"

namespace berth {
namespace {

namespace http = boost::beast::http;

constexpr size_t kSmallestGzipBody = 1024;
constexpr size_t kReadBytes = size_t{16} << 10;
constexpr size_t kSmallRequestBytes = size_t{64} << 10;
constexpr std::chrono::seconds kLinger(2);
constexpr int kStreamBufferBytes = 32 << 10;
constexpr int kStreamNiceness = 19;

TcpSocket::Deadline In(absl::Duration time) {
  return std::chrono::steady_clock::now() + absl::ToChronoMilliseconds(time);
}

absl::string_view View(boost::beast::string_view text) { return {text.data(), text.size()}; }

std::string WithoutControls(std::string text) {
  std::ranges::replace_if(text, absl::ascii_iscntrl, ' ');
  return text;
}

// HTTP/1.0 has no chunks.
class LineStream final : public HttpStream {
 public:
  LineStream(const TcpSocket& socket, absl::Duration io_timeout, bool chunked)
      : socket_(socket), io_timeout_(io_timeout), chunked_(chunked) {}

  bool Send(const std::vector<std::string>& lines) override {
    open_ = open_ && (lines.empty() ? !socket_.PeerHasClosed() : Write(absl::StrJoin(lines, "\n") + "\n"));
    return open_;
  }
  void End() { open_ = open_ && Write(""); }

 private:
  [[nodiscard]] bool Write(const std::string& text) const {
    return socket_.Write(chunked_ ? absl::StrCat(absl::Hex(text.size()), "\r\n", text, "\r\n") : text, In(io_timeout_));
  }

  const TcpSocket& socket_;
  const absl::Duration io_timeout_;
  const bool chunked_;
  bool open_ = true;
};

}  // namespace

std::optional<HttpRequest> HttpConnection::Receive() {
  const TcpSocket::Deadline deadline = In(limits_.io_timeout);
  headers_only_ = gzip_ = false;
  Hold(0);
  http::request_parser<http::string_body> parser;
  parser.header_limit(static_cast<uint32_t>(limits_.max_header_bytes));
  parser.body_limit(limits_.max_body_bytes);
  size_t header_bytes = 0;
  while (!parser.is_done()) {
    const bool in_header = !parser.is_header_done();
    boost::beast::error_code error = http::error::need_more;
    if (!unread_.empty()) {
      const size_t used = parser.put(boost::asio::buffer(unread_), error);
      unread_.erase(0, used);
      if (in_header) header_bytes += used;
    }
    // The parser's own limit covers neither lines that it has consumed nor the lines between chunks.
    const size_t unfinished = error == http::error::need_more ? unread_.size() : 0;
    if (error == http::error::header_limit || header_bytes + unfinished > limits_.max_header_bytes) {
      Refuse(431, absl::StrCat("the request's headers exceed ", limits_.max_header_bytes, " bytes"));
      return std::nullopt;
    }
    if (error == http::error::need_more) {
      std::array<char, kReadBytes> buffer{};
      const size_t count = socket_.Read(buffer, deadline);
      if (count == 0) return std::nullopt;
      unread_.append(buffer.data(), count);
      if (!Hold(parser.get().body().size())) {
        Hold(0);
        std::string().swap(parser.get().body());
        Refuse(503, "too many large requests at once");
        return std::nullopt;
      }
    } else if (error == http::error::body_limit) {
      Refuse(413, absl::StrCat("the request's body exceeds ", limits_.max_body_bytes, " bytes"));
      return std::nullopt;
    } else if (error) {
      Refuse(400, "not an HTTP/1.1 request: " + error.message());
      return std::nullopt;
    } else if (in_header && absl::EqualsIgnoreCase(View(parser.get()[http::field::expect]), "100-continue")) {
      if (!socket_.Write("HTTP/1.1 100 Continue\r\n\r\n", deadline)) return std::nullopt;
    }
  }

  auto& message = parser.get();
  version_ = message.version();
  keep_alive_ = message.keep_alive();
  headers_only_ = message.method() == http::verb::head;
  gzip_ = AcceptsGzip(View(message[http::field::accept_encoding]));

  HttpRequest request = {.method = headers_only_ ? "GET" : std::string(message.method_string()),
                         .body = std::move(message.body())};
  if (const absl::Status status = ParseHttpTarget(View(message.target()), request); !status.ok()) {
    Refuse(400, std::string(status.message()));
    return std::nullopt;
  }
  for (const auto& field : message) {
    request.headers.emplace_back(absl::AsciiStrToLower(View(field.name_string())), View(field.value()));
  }
  upgrade_.reset();
  if (absl::EqualsIgnoreCase(request.Header("upgrade").value_or(""), "websocket")) upgrade_ = request.headers;
  return request;
}

bool HttpConnection::Send(HttpResponse response) {
  http::response<http::empty_body> head;
  head.version(version_);
  head.result(static_cast<unsigned>(response.status));
  head.keep_alive(keep_alive_ && !response.stream);
  head.set("X-Content-Type-Options", "nosniff");
  for (auto& [name, value] : response.headers) {
    head.insert(WithoutControls(std::move(name)), WithoutControls(std::move(value)));
  }
  if (response.body.size() >= kSmallestGzipBody && head.count(http::field::content_encoding) == 0) {
    head.insert(http::field::vary, "Accept-Encoding");
    if (gzip_) {
      head.set(http::field::content_encoding, "gzip");
      response.body = Gzip(response.body, GzipAim::kFast);
    }
  }
  const bool has_body = head.result() != http::status::no_content && head.result() != http::status::not_modified;
  if (has_body) {
    head.set(http::field::content_type, WithoutControls(std::move(response.content_type)));
    if (response.stream) {
      head.chunked(version_ >= 11);
    } else {
      head.content_length(response.body.size());
    }
  }

  std::ostringstream text;
  text << head.base();
  if (response.stream) {
    SendStream(text.str(), response.stream);
    return false;
  }
  const TcpSocket::Deadline deadline = In(limits_.io_timeout);
  return socket_.Write(text.str(), deadline) &&
         (headers_only_ || !has_body || socket_.Write(response.body, deadline)) && keep_alive_;
}

void HttpConnection::SendStream(const std::string& head, const std::function<void(HttpStream&)>& serve) {
  // Many streams must not take the processor from the program's own work. The thread ends with the connection.
  setpriority(PRIO_PROCESS, gettid(), kStreamNiceness);
  socket_.LimitSendBuffer(kStreamBufferBytes);
  if (upgrade_ && !headers_only_) {
    ServeWebSocket(socket_, *upgrade_, limits_.io_timeout, serve);
  } else if (socket_.Write(head, In(limits_.io_timeout)) && !headers_only_) {
    LineStream stream(socket_, limits_.io_timeout, version_ >= 11);
    serve(stream);
    stream.End();
  }
}

bool HttpConnection::Hold(size_t bytes) {
  if (bytes <= kSmallRequestBytes) bytes = 0;
  const size_t total = total_bytes_ += bytes - std::exchange(held_bytes_, bytes);
  return bytes == 0 || total <= limits_.max_total_bytes;
}

void HttpConnection::Refuse(int status, const std::string& why) {
  keep_alive_ = false;
  Send(HttpResponse::Text(status, why + "\n"));
  socket_.Linger(std::chrono::steady_clock::now() + kLinger);
}

}  // namespace berth
