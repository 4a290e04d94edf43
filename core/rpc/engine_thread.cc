#include "core/rpc/engine_thread.h"

#include <grpcpp/alarm.h>

#include <chrono>
#include <future>

#include "core/rpc/stream_listener.h"

namespace berth {
namespace {

// Completions handled between two slices: enough to catch up on input, yet a flood of it cannot stop placement.
constexpr int kCompletionsPerSlice = 16;

// The wall time at start plus the time elapsed, so that setting the system's clock moves no deadline.
Nanos Now() {
  static const auto offset =
      std::chrono::system_clock::now().time_since_epoch() - std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch() + offset).count();
}

gpr_timespec ToDeadline(Nanos time) {
  if (time == kNever) return gpr_inf_future(GPR_CLOCK_MONOTONIC);
  const Nanos wait = time - Now();
  if (wait <= 0) return gpr_inf_past(GPR_CLOCK_MONOTONIC);
  return gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC), gpr_time_from_nanos(wait, GPR_TIMESPAN));
}

}  // namespace

EngineThread::EngineThread(Host& host, std::unique_ptr<grpc::ServerCompletionQueue> queue)
    : host_(host), queue_(std::move(queue)) {}

EngineThread::~EngineThread() {
  queue_->Shutdown();
  void* tag = nullptr;
  for (bool ok = false; queue_->Next(&tag, &ok);) {
  }
}

void EngineThread::Start() {
  thread_ = std::thread([this] { Loop(); });
}

bool EngineThread::Run(absl::FunctionRef<void(Nanos now)> task) {
  // The engine's thread may still be inside set_value when this one wakes, so it takes the promise with it.
  std::promise<void> promise;
  const std::future<void> done = promise.get_future();
  Completion completion = [&](bool /*ok*/, Nanos now) {
    task(now);
    std::promise<void>(std::move(promise)).set_value();
  };
  grpc::Alarm alarm;
  {
    const std::scoped_lock lock(mutex_);
    if (stopping_) return false;
    ++tasks_;
    alarm.Set(queue_.get(), gpr_inf_past(GPR_CLOCK_MONOTONIC), &completion);
  }
  done.wait();
  const std::scoped_lock lock(mutex_);
  if (--tasks_ == 0) no_tasks_.notify_all();
  return true;
}

bool EngineThread::Read(absl::FunctionRef<void(const Host&)> read) {
  return Run([&](Nanos /*now*/) { read(host_); });
}

void EngineThread::StopWhen(std::function<bool()> is_done) {
  grpc::Alarm alarm;
  Completion completion = [&](bool /*ok*/, Nanos /*now*/) { is_done_ = std::move(is_done); };
  {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    no_tasks_.wait(lock, [&] { return tasks_ == 0; });
  }
  alarm.Set(queue_.get(), gpr_inf_past(GPR_CLOCK_MONOTONIC), &completion);
  thread_.join();
}

void EngineThread::Loop() {
  Nanos next_work = kNever;
  while (!is_done_ || !is_done_()) {
    gpr_timespec deadline = ToDeadline(next_work);
    for (int i = 0; i < kCompletionsPerSlice; ++i) {
      void* tag = nullptr;
      bool ok = false;
      if (queue_->AsyncNext(&tag, &ok, deadline) != grpc::CompletionQueue::GOT_EVENT) break;
      // A copy, since a completion may end the life of its owner.
      const Completion completion = *static_cast<Completion*>(tag);
      host_.SetNow(Now());
      completion(ok, host_.now());
      deadline = gpr_inf_past(GPR_CLOCK_MONOTONIC);
    }
    next_work = host_.Work(Now());
  }
}

}  // namespace berth
