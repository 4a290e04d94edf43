#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "k8shim/client/api_message.h"
#include "k8shim/client/cluster_config.h"
#include "k8shim/client/event_loop.h"

namespace berth {

struct ApiClientOptions {
  std::string user_agent = "berth-k8shim";
  absl::Duration connect_timeout = absl::Seconds(10);
  // How much longer than a request's timeout the client waits for the server's own verdict.
  absl::Duration timeout_grace = absl::Seconds(2);
  // A connection whose requests have heard nothing for this long is probed, and replaced if the probe gets no answer.
  absl::Duration probe_after = absl::Seconds(10);
  absl::Duration probe_timeout = absl::Seconds(10);
  // After this long it is replaced even so, since a probe may travel on another socket (HTTP/1.1, or after a GOAWAY).
  absl::Duration longest_silence = absl::Seconds(150);
  // How often token and certificate files are read again. A 401 has them read at once.
  absl::Duration reread_credentials = absl::Seconds(50);
  size_t max_answer_bytes = size_t{64} << 20;
  // Never through the environment's proxy.
  bool direct = false;
};

// Asynchronous calls to the API server. Use it only on the loop's thread. Callbacks run there, never inside the call
// that started them, and may start or cancel any request, but not destroy the client.
//
// A request that gets 401 is repeated once if refreshing gives other credentials. Other retries are the caller's: only
// it knows whether they are still wanted. Nor is the number in flight limited here; hundreds are fine. A connection
// that stops answering is replaced, and its requests end as kNoAnswer.
class ApiClient {
 public:
  using RequestId = uint64_t;  // Never 0, and never reused.
  using Done = std::function<void(const ApiResult&)>;
  using Data = std::function<void(absl::string_view)>;

  // Connects when first used. Destroying the client cancels its requests.
  static std::unique_ptr<ApiClient> Create(EventLoop& loop, ClusterConfig config, const ApiClientOptions& options = {});
  virtual ~ApiClient() = default;

  // Calls `done` exactly once, unless cancelled.
  virtual RequestId Send(ApiRequest request, Done done) = 0;

  // Like Send, but hands a 2xx answer's body to `data` piece by piece, and shares no connection with Send's requests.
  // The first piece is empty, and tells that the stream has started. One that breaks ends as kNoAnswer.
  virtual RequestId Stream(ApiRequest request, Data data, Done done) = 0;

  // No callback of the request runs after this, though a write may still commit. Does nothing if the request has ended.
  virtual void Cancel(RequestId request) = 0;
};

}  // namespace berth
