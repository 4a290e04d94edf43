#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "k8shim/client/api_message.h"
#include "k8shim/client/credentials.h"
#include "k8shim/client/curl_transfer.h"
#include "k8shim/client/event_loop.h"

namespace berth {

// One HTTP/2 connection to the API server, reopened as needed (over HTTP/1.1, one socket per request in flight).
// It has a libcurl multi handle to itself, because that is the only way to choose a request's connection, and to be
// rid of one that has stalled. Use it only on the loop's thread.
class Connection {
 public:
  // Called outside libcurl, so it may start and abort requests, but it must not destroy the connection.
  class Listener {
   public:
    virtual ~Listener() = default;
    // Either may still name a request that was aborted a moment ago.
    virtual void OnData(uint64_t id, absl::string_view piece) = 0;
    virtual void OnDone(uint64_t id, ApiResult result) = 0;
    // The connection has stopped answering. OnDone follows for each of its requests.
    virtual void OnStalled() = 0;
  };

  // `endpoint` and `listener` must outlive this. `identity` gives the client certificate.
  Connection(EventLoop& loop, const Endpoint& endpoint, std::shared_ptr<const Credentials> identity,
             Listener& listener);
  ~Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  // `id` is not 0. `request` must stay as it is until OnDone or Abort.
  void Start(uint64_t id, const ApiRequest& request, const std::string& authorization, bool stream);
  // Returns the result that the request has for being given up, or nullopt if OnDone is already on its way.
  std::optional<ApiResult> Abort(uint64_t id, absl::string_view why);

  // The number of requests in flight.
  [[nodiscard]] size_t load() const { return active_.size() - active_.count(kProbeId); }
  // The time since a request last heard anything, or was started on an idle connection.
  [[nodiscard]] absl::Duration Silence() const { return EventLoop::Now() - last_heard_; }

 private:
  static constexpr uint64_t kProbeId = 0;

  static int OnSocketChange(CURL* handle, curl_socket_t fd, int what, void* self, void* socket_data);
  static int OnTimeoutChange(CURLM* multi, long milliseconds, void* self);

  void Drive(curl_socket_t fd, int events);
  void Release(uint64_t id);
  void CheckLiveness();
  void GiveUp();

  EventLoop& loop_;
  const Endpoint& endpoint_;
  std::shared_ptr<const Credentials> identity_;
  Listener& listener_;
  CURLM* multi_;
  std::map<uint64_t, std::unique_ptr<CurlTransfer>> active_;
  std::vector<std::unique_ptr<CurlTransfer>> spare_;
  uint64_t stream_ = 0;  // The request that is a stream, if any: at most one is.
  bool stream_announced_ = false;
  bool has_unsent_ = false;
  curl_socket_t socket_ = CURL_SOCKET_BAD;  // The latest that libcurl waits for.

  ApiRequest probe_;
  std::string authorization_;  // The latest, for the probe.
  absl::Duration last_heard_ = EventLoop::Now();
  absl::Duration last_probed_;  // When the probe last started or ended.
  Timer curl_timer_;
  Timer liveness_timer_;
};

}  // namespace berth
