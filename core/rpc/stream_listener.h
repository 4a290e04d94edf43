#pragma once

#include <grpcpp/grpcpp.h>
#include <grpcpp/support/async_stream.h>

#include <functional>
#include <list>

#include "core/rpc/stream_handler.h"

namespace berth {

// Every tag on the engine's completion queue points to one of these.
using Completion = std::function<void(bool ok, Nanos now)>;

// Accepts the calls of one two-way streaming method and drives each through a handler. Messages stay serialised, so
// that one which does not parse can be told from the end of the stream. For the engine's thread only.
class StreamListener {
 public:
  using RawStream = grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;
  // Asks gRPC for the method's next call.
  using RequestCall = std::function<void(grpc::ServerContext*, RawStream*, Completion*)>;

  static constexpr size_t kMaxCalls = 512;

  StreamListener(RequestCall request, StreamHandlerFactory make_handler);
  StreamListener(const StreamListener&) = delete;
  StreamListener& operator=(const StreamListener&) = delete;
  ~StreamListener();

  // Ends every call, and any that still arrives, as unavailable.
  void Stop();
  // True once the server has shut down and every call has completed.
  [[nodiscard]] bool IsDone() const;

 private:
  class Call;

  void Listen();

  RequestCall request_;
  StreamHandlerFactory make_handler_;
  std::list<Call> calls_;
  bool stopping_ = false;
};

}  // namespace berth
