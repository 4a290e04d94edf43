#include "k8shim/client/read_only_client.h"

#include <utility>

#include "absl/container/node_hash_map.h"

namespace berth {
namespace {

class ReadOnlyClient final : public ApiClient {
 public:
  ReadOnlyClient(EventLoop& loop, std::unique_ptr<ApiClient> client) : loop_(loop), client_(std::move(client)) {}

  RequestId Send(ApiRequest request, Done done) override {
    if (request.verb != Verb::kGet) return Refuse(std::move(done));
    return client_->Send(std::move(request), std::move(done));
  }

  RequestId Stream(ApiRequest request, Data data, Done done) override {
    if (request.verb != Verb::kGet) return Refuse(std::move(done));
    return client_->Stream(std::move(request), std::move(data), std::move(done));
  }

  void Cancel(RequestId request) override {
    if (refusals_.erase(request) == 0) client_->Cancel(request);
  }

 private:
  RequestId Refuse(Done done) {
    const RequestId id = next_id_--;
    refusals_.try_emplace(id, loop_).first->second.Start(absl::ZeroDuration(), [this, id, done = std::move(done)] {
      refusals_.erase(id);
      if (!done) return;
      done({.outcome = ApiResult::Outcome::kAnswered,
            .code = 403,
            .reason = "Forbidden",
            .message = "a dry run writes nothing"});
    });
    return id;
  }

  EventLoop& loop_;
  const std::unique_ptr<ApiClient> client_;
  // The other client counts upwards.
  RequestId next_id_ = UINT64_MAX;
  absl::node_hash_map<RequestId, Timer> refusals_;
};

}  // namespace

std::unique_ptr<ApiClient> MakeReadOnly(EventLoop& loop, std::unique_ptr<ApiClient> client) {
  return std::make_unique<ReadOnlyClient>(loop, std::move(client));
}

}  // namespace berth
