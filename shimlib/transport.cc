#include "shimlib/transport.h"

#include <grpcpp/channel.h>
#include <grpcpp/generic/generic_stub.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "common/check.h"
#include "shimlib/channel.h"

namespace berth {
namespace {

using std::chrono::milliseconds;

constexpr const char* kMethod = "/berth.v1.Scheduler/Schedule";
constexpr milliseconds kFirstPause{50};
constexpr milliseconds kLongestPauseWhileAway{400};
// A core that answers with an error costs a whole snapshot per try.
constexpr milliseconds kLongestPauseAfterError{5000};
constexpr milliseconds kHealthyStreamAge{5000};

std::string Flatten(const grpc::ByteBuffer& buffer) {
  std::vector<grpc::Slice> slices;
  std::string bytes;
  if (!buffer.Dump(&slices).ok()) return bytes;
  bytes.reserve(buffer.Length());
  for (const grpc::Slice& slice : slices) bytes.append(slice.begin(), slice.end());
  return bytes;
}

// One call. The addresses of `incoming`, `outgoing` and `status` are the tags of their operations.
struct Call {
  Call(const std::shared_ptr<grpc::Channel>& channel, uint64_t stream_number)
      : number(stream_number), stub(channel), stream(stub.PrepareCall(&context, kMethod, &queue)) {}

  // Waits for the next operation to complete.
  std::pair<void*, bool> Next() {
    void* tag = nullptr;
    bool ok = false;
    Check(queue.Next(&tag, &ok), "the completion queue is open");
    return {tag, ok};
  }

  uint64_t number;
  grpc::GenericStub stub;
  grpc::CompletionQueue queue;
  grpc::ClientContext context;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream;
  grpc::ByteBuffer incoming;
  grpc::Status status;

  // Guarded by the worker's mutex.
  std::deque<std::string> outgoing;
  size_t outgoing_bytes = 0;
  bool writable = false;
  bool writing = false;
};

}  // namespace

class Transport::Worker {
 public:
  Worker(std::string address, CoreTls tls, Callbacks callbacks)
      : address_(std::move(address)),
        tls_(std::move(tls)),
        callbacks_(std::move(callbacks)),
        thread_([this] { Run(); }) {}

  void Stop() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
      if (call_ != nullptr) call_->context.TryCancel();
    }
    stop_requested_.notify_all();
    thread_.join();
  }

  size_t Send(uint64_t stream, std::string message) {
    const std::lock_guard lock(mutex_);
    if (call_ == nullptr || call_->number != stream || !call_->writable) return 0;
    call_->outgoing_bytes += message.size();
    call_->outgoing.push_back(std::move(message));
    WriteNext(*call_);
    return call_->outgoing_bytes;
  }

  void Cancel(uint64_t stream) {
    const std::lock_guard lock(mutex_);
    if (call_ == nullptr || call_->number != stream) return;
    call_->writable = false;
    call_->context.TryCancel();
  }

 private:
  void Run() {
    // Holding a channel keeps gRPC from shutting down and starting again between tries.
    const auto idle_channel = NewChannel(address_, tls_);
    milliseconds pause = kFirstPause;
    for (uint64_t number = 1;; ++number) {
      const auto start = std::chrono::steady_clock::now();
      const absl::Status why = RunCall(number);
      if (Stopping() || !callbacks_.ended(number, why)) return;
      if (std::chrono::steady_clock::now() - start > kHealthyStreamAge) pause = kFirstPause;
      pause = std::min(pause, absl::IsUnavailable(why) ? kLongestPauseWhileAway : kLongestPauseAfterError);
      std::unique_lock lock(mutex_);
      if (stop_requested_.wait_for(lock, pause, [this] { return stopping_; })) return;
      pause *= 2;
    }
  }

  bool Stopping() {
    const std::lock_guard lock(mutex_);
    return stopping_;
  }

  absl::Status RunCall(uint64_t number) {
    const auto channel = NewChannel(address_, tls_);
    if (!channel.ok()) return channel.status();
    Call call(*channel, number);
    {
      const std::lock_guard lock(mutex_);
      call_ = &call;
      call.stream->StartCall(&call);
      if (stopping_) call.context.TryCancel();
    }
    if (call.Next().second) Converse(call);
    call.stream->Finish(&call.status, &call.status);
    call.Next();
    {
      const std::lock_guard lock(mutex_);
      call_ = nullptr;
    }
    call.queue.Shutdown();
    if (call.status.ok()) return absl::UnavailableError("the core ended the stream");
    return {static_cast<absl::StatusCode>(call.status.error_code()), call.status.error_message()};
  }

  // Returns when the core's side has ended and no operation is outstanding.
  void Converse(Call& call) {
    {
      const std::lock_guard lock(mutex_);
      call.writable = true;
    }
    callbacks_.opened(call.number);
    call.stream->Read(&call.incoming, &call.incoming);
    for (bool reading = true;;) {
      const auto [tag, ok] = call.Next();
      if (tag == &call.incoming) {
        reading = ok;
        if (ok) {
          callbacks_.received(call.number, Flatten(call.incoming));
          call.stream->Read(&call.incoming, &call.incoming);
        }
      }
      const std::lock_guard lock(mutex_);
      if (!ok) call.writable = false;
      if (tag == &call.outgoing) {
        call.writing = false;
        WriteNext(call);
      }
      if (!reading && !call.writing) return;
    }
  }

  static void WriteNext(Call& call) {
    if (call.writing || !call.writable || call.outgoing.empty()) return;
    const grpc::Slice slice(call.outgoing.front());
    call.outgoing_bytes -= slice.size();
    call.outgoing.pop_front();
    call.writing = true;
    call.stream->Write(grpc::ByteBuffer(&slice, 1), &call.outgoing);
  }

  const std::string address_;
  const CoreTls tls_;
  const Callbacks callbacks_;
  std::mutex mutex_;
  std::condition_variable stop_requested_;
  bool stopping_ = false;
  Call* call_ = nullptr;
  std::thread thread_;
};

Transport::Transport(std::string address, CoreTls tls, Callbacks callbacks)
    : worker_(std::make_unique<Worker>(std::move(address), std::move(tls), std::move(callbacks))) {}

Transport::~Transport() { worker_->Stop(); }

size_t Transport::Send(uint64_t stream, std::string message) { return worker_->Send(stream, std::move(message)); }

void Transport::Cancel(uint64_t stream) { worker_->Cancel(stream); }

}  // namespace berth
