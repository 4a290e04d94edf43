#include "common/http_server.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <future>
#include <stdexcept>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/gzip.h"
#include "common/tcp_socket.h"

namespace berth {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

TcpSocket::Deadline Eventually() { return std::chrono::steady_clock::now() + std::chrono::seconds(30); }

// Reads until `end` has come or the connection closes.
std::string Read(const TcpSocket& socket, absl::string_view end = "no such text") {
  std::string text;
  std::array<char, 4096> buffer{};
  while (!absl::EndsWith(text, end)) {
    const size_t count = socket.Read(buffer, Eventually());
    if (count == 0) break;
    text.append(buffer.data(), count);
  }
  return text;
}

std::string Get(absl::string_view target, absl::string_view headers = "") {
  return absl::StrCat("GET ", target, " HTTP/1.1\r\nConnection: close\r\n", headers, "\r\n");
}

class HttpServerTest : public testing::Test {
 protected:
  void Start(const HttpLimits& limits = {}) {
    const auto handler = [this](const HttpRequest& request, const HttpResponder& respond) { Handle(request, respond); };
    server_ = HttpServer::Start({"127.0.0.1", 0}, handler, limits).value();
  }

  void Handle(const HttpRequest& request, const HttpResponder& respond) {
    const std::string path = absl::StrJoin(request.path, "|");
    if (path == "throw") throw std::runtime_error("on purpose");
    if (path == "drop") return;
    if (path == "later" || path == "block") kept_.set_value(respond);
    if (path == "later") return;
    if (path == "block") release_.get_future().wait();
    if (path == "large") respond(HttpResponse::Text(200, std::string(5000, 'x')));
    if (path == "huge") respond(HttpResponse::Text(200, std::string(32 << 20, 'x')));
    HttpResponse echo = HttpResponse::Text(200, absl::StrCat(request.method, " ", path, " ", request.body, "."));
    echo.headers = {{"X-Echo", std::string(request.Header("x-echo").value_or(request.Query("echo").value_or("")))}};
    respond(echo);
  }

  TcpSocket Send(absl::string_view bytes) {
    const sockaddr_in address = {AF_INET, htons(server_->address().port), {htonl(INADDR_LOOPBACK)}};
    const int fd = socket(AF_INET, SOCK_STREAM, 0);
    EXPECT_EQ(connect(fd, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    TcpSocket client(fd);
    EXPECT_TRUE(client.Write(bytes, Eventually()));
    return client;
  }

  std::promise<HttpResponder> kept_;
  std::promise<void> release_;
  std::unique_ptr<HttpServer> server_;
};

TEST_F(HttpServerTest, ServesSeveralRequestsOnAConnection) {
  Start();
  const TcpSocket client =
      Send("POST /a/b%20c HTTP/1.1\r\nX-ECHO: hi\r\nContent-Length: 2\r\nExpect: 100-continue\r\n\r\n");
  EXPECT_EQ(Read(client, "\r\n\r\n"), "HTTP/1.1 100 Continue\r\n\r\n");
  ASSERT_TRUE(client.Write("ab", Eventually()));
  EXPECT_THAT(Read(client, "."),
              AllOf(StartsWith("HTTP/1.1 200 OK"), HasSubstr("X-Echo: hi"), EndsWith("POST a|b c ab.")));
  ASSERT_TRUE(
      client.Write("PUT /d HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\n1\r\ny\r\n0\r\n\r\n"
                   "HEAD /e HTTP/1.1\r\nConnection: close\r\n\r\n",
                   Eventually()));
  EXPECT_THAT(Read(client), AllOf(HasSubstr("PUT d xy.HTTP/1.1 200"), EndsWith("Content-Length: 7\r\n\r\n")));
}

TEST_F(HttpServerTest, CompressesLargeBodiesOnRequest) {
  Start();
  const std::string answer = Read(Send(Get("/large", "Accept-Encoding: gzip\r\n")));
  ASSERT_THAT(answer, HasSubstr("Content-Encoding: gzip"));
  EXPECT_EQ(Gunzip(answer.substr(answer.find("\r\n\r\n") + 4), 5000).value(), std::string(5000, 'x'));
  EXPECT_THAT(Read(Send(Get("/large"))), EndsWith(std::string(5000, 'x')));
  EXPECT_THAT(Read(Send(Get("/small", "Accept-Encoding: gzip\r\n"))), Not(HasSubstr("gzip")));
}

TEST_F(HttpServerTest, RefusesBadRequestsAndGoesOn) {
  Start({.max_header_bytes = 1000, .max_body_bytes = 10});
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"nonsense\r\n\r\n", "400"},
      {Get("/%zz"), "400"},
      {Get("/" + std::string(2000, 'a')), "431"},
      {Get("/", absl::StrJoin(std::vector<std::string>(500, "A: b\r\n"), "")), "431"},
      {Get("/", "Content-Length: 11\r\n") + std::string(11, 'a'), "413"},
      {Get("/", "Transfer-Encoding: chunked\r\n") + "b\r\n01234567890\r\n", "413"},
      {Get("/throw"), "500"},
      {Get("/drop"), "500"},
      {Get("/", "Content-Length: 10\r\n") + std::string(10, 'a'), "200"},
  };
  for (const auto& [request, status] : cases)
    EXPECT_THAT(Read(Send(request)), StartsWith("HTTP/1.1 " + status)) << request;
}

TEST_F(HttpServerTest, HeaderValuesStayText) {
  Start();
  EXPECT_THAT(Read(Send(Get("/?echo=a%0d%0aB:c"))), HasSubstr("X-Echo: a  B:c\r\n"));
}

TEST_F(HttpServerTest, ABlockedHandlerDelaysNobodyElse) {
  Start();
  const TcpSocket slow = Send(Get("/block"));
  const HttpResponder unused = kept_.get_future().get();
  EXPECT_THAT(Read(Send(Get("/healthz"))), EndsWith("GET healthz ."));
  release_.set_value();
  EXPECT_THAT(Read(slow), EndsWith("GET block ."));
}

TEST_F(HttpServerTest, AnswersLaterAndRefusesConnectionsOverTheLimit) {
  Start({.max_connections = 1});
  const TcpSocket idle = Send("");
  const TcpSocket busy = Send(Get("/later"));
  const HttpResponder respond = kept_.get_future().get();
  EXPECT_EQ(Read(idle), "");
  EXPECT_THAT(Read(Send("")), StartsWith("HTTP/1.1 503"));
  respond(HttpResponse::Json(201, "{}"));
  EXPECT_THAT(Read(busy), AllOf(StartsWith("HTTP/1.1 201"), HasSubstr("application/json"), EndsWith("{}")));
}

TEST_F(HttpServerTest, AClientThatDoesNotReadGivesWayToANewOne) {
  Start({.max_connections = 1});
  const TcpSocket slow = Send(Get("/huge"));
  std::array<char, 1> first{};
  ASSERT_EQ(slow.Read(first, Eventually()), 1);
  EXPECT_THAT(Read(Send(Get("/a"))), StartsWith("HTTP/1.1 200"));
  EXPECT_LT(Read(slow).size(), 32 << 20);
}

TEST_F(HttpServerTest, LargeRequestsShareALimitThatSparesSmallOnes) {
  Start({.max_total_bytes = 300'000});
  const auto large = [](const char* target) {
    return Get(target, "Content-Length: 200000\r\n") + std::string(200'000, 'a');
  };
  const TcpSocket first = Send(large("/later"));
  const HttpResponder respond = kept_.get_future().get();
  EXPECT_THAT(Read(Send(large("/a")), "at once\n"), StartsWith("HTTP/1.1 503"));
  EXPECT_THAT(Read(Send(Get("/a"))), StartsWith("HTTP/1.1 200"));
  respond(HttpResponse::Text(200, "done"));
  Read(first);
  EXPECT_THAT(Read(Send(large("/a"))), StartsWith("HTTP/1.1 200"));
}

TEST_F(HttpServerTest, GivesUpOnALateAnswer) {
  Start({.answer_timeout = absl::Milliseconds(1)});
  EXPECT_THAT(Read(Send(Get("/later"))), StartsWith("HTTP/1.1 503"));
}

TEST_F(HttpServerTest, ClosesAnUnfinishedRequest) {
  Start({.io_timeout = absl::Milliseconds(20)});
  const TcpSocket client = Send("GET / HT");
  std::array<char, 1> byte{};
  EXPECT_EQ(client.Read(byte, TcpSocket::Deadline::max()), 0);
}

TEST_F(HttpServerTest, StopsWithoutWaitingForAnswers) {
  Start({.answer_timeout = absl::Hours(1)});
  const TcpSocket waiting = Send(Get("/later"));
  const HttpResponder respond = kept_.get_future().get();
  server_.reset();
  EXPECT_EQ(Read(waiting), "");
  respond(HttpResponse::Text(200, "too late"));
}

TEST_F(HttpServerTest, NamesAPortInUse) {
  Start();
  EXPECT_EQ(HttpServer::Start(server_->address(), nullptr).status().message(),
            "cannot listen on " + server_->address().ToString() + ": Address already in use");
}

}  // namespace
}  // namespace berth
