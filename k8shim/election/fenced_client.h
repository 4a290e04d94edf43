#pragma once

#include <cstdint>
#include <functional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "k8shim/client/api_client.h"
#include "k8shim/election/lease.h"
#include "k8shim/timers.h"

namespace berth::k8shim {

// Lets writes through only while the Lease is held; otherwise they end as not sent. Bindings and evictions get the
// Lease's annotations. What it is given must outlive it, and it must outlive its timers.
class FencedClient final : public ApiClient {
 public:
  // `held` is as Elector's.
  FencedClient(ApiClient& client, Timers& timers, std::function<const Lease*()> held)
      : client_(client), timers_(timers), held_(std::move(held)) {}

  RequestId Send(ApiRequest request, Done done) override;
  // Only for reading.
  RequestId Stream(ApiRequest request, Data data, Done done) override;
  void Cancel(RequestId request) override;

 private:
  ApiClient& client_;
  Timers& timers_;
  const std::function<const Lease*()> held_;
  // The other client counts upwards.
  RequestId next_refusal_ = UINT64_MAX;
  absl::flat_hash_set<RequestId> refusals_;
};

}  // namespace berth::k8shim
