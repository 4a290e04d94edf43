#include "common/http_server.h"

#include <condition_variable>
#include <exception>
#include <list>
#include <mutex>
#include <system_error>
#include <thread>

#include "common/http_connection.h"
#include "common/logging.h"
#include "common/tcp_socket.h"

namespace berth {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kAcceptRetry(50);

// Carries one answer to the connection that waits for it. The first one given counts.
class Answer {
 public:
  void Give(HttpResponse response) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(given_, true)) return;
    response_ = std::move(response);
    arrived_.notify_one();
  }

  HttpResponse Await(absl::Duration timeout) {
    std::unique_lock lock(mutex_);
    if (!arrived_.wait_for(lock, absl::ToChronoMilliseconds(timeout), [this] { return given_; })) {
      return HttpResponse::Text(503, "no answer within " + absl::FormatDuration(timeout) + "\n");
    }
    return std::move(response_);
  }

 private:
  std::mutex mutex_;
  std::condition_variable arrived_;
  bool given_ = false;
  HttpResponse response_;
};

HttpResponder ResponderFor(const std::shared_ptr<Answer>& answer) {
  // The deleter runs when the last copy of the responder goes.
  const std::shared_ptr<Answer> guarded(
      answer.get(), [answer](Answer*) { answer->Give(HttpResponse::Text(500, "the request was dropped\n")); });
  return [guarded](HttpResponse response) { guarded->Give(std::move(response)); };
}

class ThreadedServer final : public HttpServer {
 public:
  ThreadedServer(TcpSocket listener, HostPort address, HttpHandler handler, const HttpLimits& limits,
                 std::optional<TlsContext> tls)
      : listener_(std::move(listener)),
        address_(std::move(address)),
        handler_(std::move(handler)),
        limits_(limits),
        tls_(std::move(tls)),
        acceptor_([this] { AcceptClients(); }) {}

  ~ThreadedServer() override {
    {
      const std::scoped_lock lock(mutex_);
      stopping_ = true;
      listener_.Shutdown();
      for (Client& client : clients_) Dismiss(client);
    }
    acceptor_.join();
    for (Client& client : clients_) client.thread.join();
  }

  [[nodiscard]] const HostPort& address() const override { return address_; }

 private:
  struct Client {
    std::optional<TcpSocket> socket;  // Empty once its thread has finished.
    std::thread thread;
    Clock::time_point idle_since;
    std::shared_ptr<Answer> answer;  // Set unless the server waits for the client.
    bool dismissed = false;
  };

  static void Dismiss(Client& client) {
    client.dismissed = true;
    if (client.socket) client.socket->Shutdown();
    if (client.answer) client.answer->Give(HttpResponse::Text(503, "the server is stopping\n"));
  }

  void AcceptClients() {
    while (true) {
      std::optional<TcpSocket> socket = listener_.Accept();
      std::unique_lock lock(mutex_);
      if (stopping_) return;
      ForgetFinished();
      if (!socket) {
        lock.unlock();
        std::this_thread::sleep_for(kAcceptRetry);
      } else if (MakeRoom()) {
        Admit(*std::move(socket));
      } else if (!tls_) {
        HttpConnection(*socket, limits_, request_bytes_).Send(HttpResponse::Text(503, "too many connections\n"));
      }
    }
  }

  void ForgetFinished() {
    clients_.remove_if([](Client& client) {
      if (client.socket) return false;
      client.thread.join();
      return true;
    });
  }

  bool MakeRoom() {
    size_t open = 0;
    Client* idlest = nullptr;
    for (Client& client : clients_) {
      if (client.dismissed) continue;
      ++open;
      if (!client.answer && (idlest == nullptr || client.idle_since < idlest->idle_since)) idlest = &client;
    }
    if (open < limits_.max_connections) return true;
    if (idlest != nullptr) Dismiss(*idlest);
    return idlest != nullptr;
  }

  void Admit(TcpSocket socket) {
    if (tls_ && !socket.StartTls(*tls_)) return;
    Client& client = clients_.emplace_back();
    const TcpSocket& owned = client.socket.emplace(std::move(socket));
    client.idle_since = Clock::now();
    try {
      client.thread = std::thread([this, &client, &owned] {
        Serve(client, owned);
        const std::scoped_lock lock(mutex_);
        client.socket.reset();
      });
    } catch (const std::system_error& error) {
      LogWarning("dropped an HTTP connection for want of a thread: %s", error.what());
      clients_.pop_back();
    }
  }

  void Serve(Client& client, const TcpSocket& socket) {
    HttpConnection connection(socket, limits_, request_bytes_);
    while (const std::optional<HttpRequest> request = connection.Receive()) {
      const auto answer = std::make_shared<Answer>();
      if (!SetAnswer(client, answer)) return;
      try {
        handler_(*request, ResponderFor(answer));
      } catch (const std::exception& error) {
        LogError("an HTTP handler failed: %s", error.what());
        answer->Give(HttpResponse::Text(500, "internal error\n"));
      }
      HttpResponse response = answer->Await(limits_.answer_timeout);
      // One that is slow to read its answer may be replaced like an idle one. Streams have limits of their own.
      if (!response.stream) SetAnswer(client, nullptr);
      if (!connection.Send(std::move(response)) || !SetAnswer(client, nullptr)) return;
    }
  }

  // False if the client has been dismissed.
  bool SetAnswer(Client& client, std::shared_ptr<Answer> answer) {
    const std::scoped_lock lock(mutex_);
    client.answer = std::move(answer);
    client.idle_since = Clock::now();
    return !client.dismissed;
  }

  const TcpSocket listener_;
  const HostPort address_;
  const HttpHandler handler_;
  const HttpLimits limits_;
  const std::optional<TlsContext> tls_;
  std::atomic<size_t> request_bytes_ = 0;

  std::mutex mutex_;  // Guards the next two, and every Client.
  bool stopping_ = false;
  std::list<Client> clients_;

  std::thread acceptor_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const HostPort& address, HttpHandler handler,
                                                              const HttpLimits& limits, std::optional<TlsContext> tls) {
  absl::StatusOr<TcpSocket> listener = TcpSocket::Listen(address);
  if (!listener.ok()) return listener.status();
  HostPort bound = {.host = address.host, .port = listener->LocalPort()};
  return std::make_unique<ThreadedServer>(*std::move(listener), std::move(bound), std::move(handler), limits,
                                          std::move(tls));
}

}  // namespace berth
