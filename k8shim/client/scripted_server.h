#pragma once

#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "common/tcp_socket.h"
#include "k8shim/client/event_loop.h"

namespace berth {

// For tests: an HTTP/1.1 server on loopback that meets each request with the next step of a script, and with silence
// once the script is used up. It answers liveness probes apart from the script. Thread-safe.
class ScriptedServer {
 public:
  struct Step {
    std::string bytes;
    bool then_close = false;
  };
  static Step Answer(int status, const std::string& body, const std::string& headers = "");
  // A 200 answer that starts with `body`, and then stays open or is cut off.
  static Step OpenStream(const std::string& body);
  static Step BrokenStream(const std::string& body);
  static Step Silence() { return {}; }
  static Step HangUp() { return {.then_close = true}; }

  ScriptedServer();
  ~ScriptedServer();

  void Script(const std::vector<Step>& steps);
  void IgnoreProbes();

  [[nodiscard]] std::string url() const;
  // The whole text of each request so far, probes aside.
  [[nodiscard]] std::vector<std::string> requests() const;
  [[nodiscard]] int probes() const;

 private:
  void Serve(const TcpSocket& socket);
  Step StepFor(std::string request);

  const TcpSocket listener_;
  mutable std::mutex mutex_;  // Guards the next four.
  std::deque<Step> script_;
  std::vector<std::string> requests_;
  int probes_ = 0;
  bool answer_probes_ = true;

  std::list<TcpSocket> sockets_;
  std::vector<std::jthread> threads_;
  std::thread acceptor_;
};

// Runs the loop until `condition` holds. False if it has not after 30 seconds.
[[nodiscard]] bool RunUntil(EventLoop& loop, const std::function<bool()>& condition);

// Writes a file under the test's temporary directory, and returns its path.
std::string WriteTestFile(const std::string& name, const std::string& text);

}  // namespace berth
