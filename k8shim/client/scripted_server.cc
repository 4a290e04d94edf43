#include "k8shim/client/scripted_server.h"

#include <array>
#include <filesystem>
#include <fstream>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace berth {
namespace {

// The length of the first request in `text`, or npos if its header is incomplete.
size_t RequestLength(const std::string& text) {
  const std::string length_field = "Content-Length: ";
  const size_t header_end = text.find("\r\n\r\n");
  if (header_end == std::string::npos) return header_end;
  const size_t field = text.find(length_field);
  return header_end + 4 + (field < header_end ? std::stoul(text.substr(field + length_field.size())) : 0);
}

}  // namespace

ScriptedServer::Step ScriptedServer::Answer(int status, const std::string& body, const std::string& headers) {
  return {absl::StrFormat("HTTP/1.1 %d X\r\nContent-Length: %d\r\n%s\r\n%s", status, body.size(), headers, body)};
}

ScriptedServer::Step ScriptedServer::OpenStream(const std::string& body) {
  const std::string chunk = body.empty() ? "" : absl::StrFormat("%x\r\n%s\r\n", body.size(), body);
  return {"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + chunk};
}

ScriptedServer::Step ScriptedServer::BrokenStream(const std::string& body) {
  return {.bytes = OpenStream(body).bytes, .then_close = true};
}

ScriptedServer::ScriptedServer()
    : listener_(TcpSocket::Listen({"127.0.0.1", 0}).value()), acceptor_([this] {
        while (std::optional<TcpSocket> accepted = listener_.Accept()) {
          threads_.emplace_back([this, &socket = sockets_.emplace_back(*std::move(accepted))] { Serve(socket); });
        }
      }) {}

ScriptedServer::~ScriptedServer() {
  listener_.Shutdown();
  acceptor_.join();
  for (const TcpSocket& socket : sockets_) socket.Shutdown();
}

void ScriptedServer::Script(const std::vector<Step>& steps) {
  const std::scoped_lock lock(mutex_);
  script_.insert(script_.end(), steps.begin(), steps.end());
}

void ScriptedServer::IgnoreProbes() {
  const std::scoped_lock lock(mutex_);
  answer_probes_ = false;
}

std::string ScriptedServer::url() const { return absl::StrCat("http://127.0.0.1:", listener_.LocalPort()); }

std::vector<std::string> ScriptedServer::requests() const {
  const std::scoped_lock lock(mutex_);
  return requests_;
}

int ScriptedServer::probes() const {
  const std::scoped_lock lock(mutex_);
  return probes_;
}

void ScriptedServer::Serve(const TcpSocket& socket) {
  std::string text;
  std::array<char, 4096> buffer{};
  while (const size_t count = socket.Read(buffer, TcpSocket::Deadline::max())) {
    text.append(buffer.data(), count);
    if (RequestLength(text) > text.size()) continue;
    const Step step = StepFor(std::exchange(text, {}));
    if (!socket.Write(step.bytes, TcpSocket::Deadline::max()) || step.then_close) break;
  }
  socket.Shutdown();
}

ScriptedServer::Step ScriptedServer::StepFor(std::string request) {
  const std::scoped_lock lock(mutex_);
  if (absl::StartsWith(request, "GET /livez")) {
    ++probes_;
    return answer_probes_ ? Answer(200, "ok") : Silence();
  }
  requests_.push_back(std::move(request));
  if (script_.empty()) return Silence();
  Step step = std::move(script_.front());
  script_.pop_front();
  return step;
}

bool RunUntil(EventLoop& loop, const std::function<bool()>& condition) {
  const absl::Duration deadline = EventLoop::Now() + absl::Seconds(30);
  while (!condition()) {
    if (EventLoop::Now() > deadline) return false;
    loop.After(absl::Milliseconds(2), [&loop] { loop.Stop(); });
    loop.Run();
  }
  return true;
}

std::string WriteTestFile(const std::string& name, const std::string& text) {
  const char* directory = std::getenv("TEST_TMPDIR");
  const std::filesystem::path path = (directory != nullptr ? directory : std::filesystem::temp_directory_path()) / name;
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << text;
  return path;
}

}  // namespace berth
