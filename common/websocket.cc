#include "common/websocket.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <future>

namespace berth {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;

constexpr size_t kMostIncomingBytes = 4096;
constexpr size_t kLargestTlsRecord = size_t{16} << 10;
constexpr absl::Duration kCloseTimeout = absl::Seconds(2);

// Beast has timeouts, and answers pings while it writes, only in its asynchronous calls. Each is run to its end here.
class WebSocket final : public HttpStream {
 public:
  WebSocket(const TcpSocket& socket, absl::Duration io_timeout) : io_timeout_(io_timeout) {
    beast::error_code error;
    open_ = !stream_.next_layer().assign(asio::ip::tcp::v4(), dup(socket.fd()), error);
    stream_.read_message_max(kMostIncomingBytes);
    stream_.auto_fragment(false);
  }

  bool Accept(const HttpFields& headers) {
    beast::http::request<beast::http::empty_body> request(beast::http::verb::get, "/", 11);
    for (const auto& [name, value] : headers) request.insert(name, value);
    stream_.async_accept(request, Completion());
    if (Finish(io_timeout_)) Listen();
    return open_;
  }

  bool Send(const std::vector<std::string>& lines) override {
    context_.restart();
    context_.poll();
    for (const std::string& line : lines) {
      if (!open_) break;
      stream_.async_write(asio::buffer(line), Completion());
      Finish(io_timeout_);
    }
    return open_;
  }

  void Close() {
    if (!open_) return;
    stream_.async_close(beast::websocket::close_code::going_away, Completion());
    Finish(kCloseTimeout);
  }

 private:
  struct Done {
    WebSocket* self;
    void operator()(beast::error_code error, size_t /*bytes*/ = 0) const {
      self->busy_ = false;
      if (error) self->open_ = false;
    }
  };

  Done Completion() {
    busy_ = true;
    return {this};
  }

  bool Finish(absl::Duration timeout) {
    const auto deadline = std::chrono::steady_clock::now() + absl::ToChronoMilliseconds(timeout);
    context_.restart();
    while (busy_ && context_.run_one_until(deadline) > 0) {
    }
    open_ &= !busy_;
    return open_;
  }

  void Listen() {
    incoming_.clear();
    stream_.async_read(incoming_, [this](beast::error_code error, size_t /*bytes*/) {
      if (error) {
        open_ = false;
      } else {
        Listen();
      }
    });
  }

  const absl::Duration io_timeout_;
  beast::flat_buffer incoming_;
  asio::io_context context_;
  beast::websocket::stream<asio::ip::tcp::socket, false> stream_{context_};
  bool open_ = false;
  bool busy_ = false;
};

// Carries bytes both ways until either side ends.
void Relay(const TcpSocket& outer, const TcpSocket& inner, absl::Duration io_timeout) {
  std::array<pollfd, 2> ends = {{{outer.fd(), POLLIN}, {inner.fd(), POLLIN}}};
  std::array<char, kLargestTlsRecord> buffer{};
  while (poll(ends.data(), ends.size(), -1) > 0) {
    const auto deadline = std::chrono::steady_clock::now() + absl::ToChronoMilliseconds(io_timeout);
    const bool outward = ends[1].revents != 0;
    const size_t count = (outward ? inner : outer).Read(buffer, deadline);
    if (count == 0 || !(outward ? outer : inner).Write({buffer.data(), count}, deadline)) break;
  }
  inner.Shutdown();
}

}  // namespace

void ServeWebSocket(const TcpSocket& socket, const HttpFields& request_headers, absl::Duration io_timeout,
                    const std::function<void(HttpStream&)>& serve) {
  if (socket.speaks_tls()) {
    // Beast needs a descriptor that carries plain text.
    std::array<int, 2> pair{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair.data()) != 0) return;
    const TcpSocket inner(pair[0]);
    const TcpSocket plain(pair[1]);
    const auto relay =
        std::async(std::launch::async | std::launch::deferred, [&] { Relay(socket, inner, io_timeout); });
    ServeWebSocket(plain, request_headers, io_timeout, serve);
    return plain.Shutdown();
  }
  WebSocket stream(socket, io_timeout);
  if (stream.Accept(request_headers)) serve(stream);
  stream.Close();
}

}  // namespace berth
