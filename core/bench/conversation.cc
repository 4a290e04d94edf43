#include "core/bench/conversation.h"

#include <grpcpp/grpcpp.h>

#include <condition_variable>
#include <mutex>
#include <thread>

#include "berth/v1/scheduler.grpc.pb.h"

namespace berth {

std::string Converse(const std::string& core, const std::deque<v1::Update>& snapshot,
                     absl::FunctionRef<bool(const v1::Decisions&, v1::Update& reply)> answer) {
  const auto stub = v1::Scheduler::NewStub(grpc::CreateChannel(core, grpc::InsecureChannelCredentials()));
  grpc::ClientContext context;
  const auto stream = stub->Schedule(&context);
  for (const v1::Update& update : snapshot) stream->Write(update);

  // Replies are written by a second thread: the core reads nothing from a client that does not read.
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<v1::Update> replies;
  bool finished = false;
  std::thread writer([&] {
    while (true) {
      std::unique_lock lock(mutex);
      changed.wait(lock, [&] { return finished || !replies.empty(); });
      if (replies.empty()) break;
      const v1::Update reply = std::move(replies.front());
      replies.pop_front();
      lock.unlock();
      stream->Write(reply);
    }
    stream->WritesDone();
  });

  for (v1::Decisions decisions; stream->Read(&decisions);) {
    v1::Update reply;
    for (const v1::Placement& placement : decisions.placements()) {
      v1::Confirmation& confirmation = *reply.add_confirmations();
      confirmation.set_ask_id(placement.ask_id());
      confirmation.set_attempt(placement.attempt());
    }
    const bool goes_on = answer(decisions, reply);
    const std::scoped_lock lock(mutex);
    replies.push_back(std::move(reply));
    finished |= !goes_on;
    changed.notify_one();
  }
  {
    const std::scoped_lock lock(mutex);
    finished = true;
    changed.notify_one();
  }
  writer.join();
  const grpc::Status status = stream->Finish();
  return status.ok() ? "" : "the stream failed: " + status.error_message();
}

}  // namespace berth
