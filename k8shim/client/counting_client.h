#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <tuple>
#include <utility>

#include "absl/strings/string_view.h"
#include "k8shim/client/api_client.h"

namespace berth {

// Counts the requests of another client as they end.
class CountingClient final : public ApiClient {
 public:
  // The HTTP method or "WATCH", the outcome, and the status if it was answered.
  using Ending = std::tuple<absl::string_view, ApiResult::Outcome, int>;

  explicit CountingClient(std::unique_ptr<ApiClient> client) : client_(std::move(client)) {}

  RequestId Send(ApiRequest request, Done done) override;
  RequestId Stream(ApiRequest request, Data data, Done done) override;
  void Cancel(RequestId request) override { client_->Cancel(request); }

  [[nodiscard]] const std::map<Ending, uint64_t>& counts() const { return counts_; }

 private:
  Done Counted(const ApiRequest& request, Done done);

  std::map<Ending, uint64_t> counts_;
  std::unique_ptr<ApiClient> client_;
};

}  // namespace berth
