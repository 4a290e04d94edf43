#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/time/time.h"
#include "common/host_port.h"
#include "k8shim/client/api_message.h"

namespace berth {
class EventLoop;
}

namespace berth::k8shim::migration {

// A POST of JSON to a pod.
struct PodCall {
  HostPort address;
  std::string path;
  std::string secret;
  std::string body;
  absl::Duration timeout;
};

// Makes plain HTTP calls that share nothing with those to the API server: no credentials, proxy or connection. It
// follows no redirect, and reads at most 16 KiB of an answer.
class PodCaller {
 public:
  using Done = std::function<void(const ApiResult&)>;

  // Use it only on the loop's thread. Destroying it cancels its calls.
  static std::unique_ptr<PodCaller> Create(EventLoop& loop);
  virtual ~PodCaller() = default;

  // Calls `done` once, and never inside this call.
  virtual void Call(PodCall call, Done done) = 0;
};

// Whether the text is an IP address that a pod could have. Link-local ones, where clouds serve credentials, are not.
bool IsPodAddress(const std::string& text);

}  // namespace berth::k8shim::migration
