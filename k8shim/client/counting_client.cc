#include "k8shim/client/counting_client.h"

#include <algorithm>

namespace berth {
namespace {

absl::string_view VerbOf(const ApiRequest& request) {
  switch (request.verb) {
    case Verb::kGet:
      return std::ranges::any_of(request.query, [](const auto& it) { return it.first == "watch"; }) ? "WATCH" : "GET";
    case Verb::kPost:
      return "POST";
    case Verb::kPut:
      return "PUT";
    case Verb::kDelete:
      return "DELETE";
    case Verb::kStrategicMergePatch:
    case Verb::kMergePatch:
      return "PATCH";
  }
  return {};
}

}  // namespace

ApiClient::RequestId CountingClient::Send(ApiRequest request, Done done) {
  Done counted = Counted(request, std::move(done));
  return client_->Send(std::move(request), std::move(counted));
}

ApiClient::RequestId CountingClient::Stream(ApiRequest request, Data data, Done done) {
  Done counted = Counted(request, std::move(done));
  return client_->Stream(std::move(request), std::move(data), std::move(counted));
}

ApiClient::Done CountingClient::Counted(const ApiRequest& request, Done done) {
  return [this, verb = VerbOf(request), done = std::move(done)](const ApiResult& result) {
    ++counts_[{verb, result.outcome, result.code}];
    if (done) done(result);
  };
}

}  // namespace berth
