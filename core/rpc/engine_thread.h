#pragma once

#include <grpcpp/grpcpp.h>

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "core/host/host_reader.h"

namespace berth {

// The one thread that touches the engine. It takes turns between completions from gRPC, which bring input, and slices
// of the engine's work, and sleeps when there is neither.
class EngineThread final : public HostReader {
 public:
  EngineThread(Host& host, std::unique_ptr<grpc::ServerCompletionQueue> queue);
  EngineThread(const EngineThread&) = delete;
  EngineThread& operator=(const EngineThread&) = delete;
  ~EngineThread() override;

  grpc::ServerCompletionQueue& queue() { return *queue_; }
  void Start();
  // Runs `task` on the thread and waits for it. False once the thread has been told to stop.
  bool Run(absl::FunctionRef<void(Nanos now)> task);
  bool Read(absl::FunctionRef<void(const Host&)> read) override;
  // Waits for the thread to end, which it does when `is_done`, asked on the thread, says that nothing is in progress.
  void StopWhen(std::function<bool()> is_done);

 private:
  void Loop();

  Host& host_;
  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  std::function<bool()> is_done_;
  std::mutex mutex_;
  std::condition_variable no_tasks_;
  int tasks_ = 0;  // This and stopping_ are guarded by mutex_.
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace berth
