#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/http_server.h"
#include "k8shim/spark/extender_call.h"
#include "k8shim/spark/install.h"

namespace berth::k8shim::spark {

// Serves kube-scheduler's calls and the kubelet's probes over HTTPS, until destroyed.
class ExtenderServer {
 public:
  // Both are called on the server's threads, and may answer later on any other.
  struct Backend {
    std::function<void(Call, std::function<void(Answer)>)> filter;
    // Answers with the reason why the shim is not ready, which is empty if it is.
    std::function<void(std::function<void(std::string)>)> check_readiness;
  };

  // Listens on `default_host` unless the settings name an address.
  static absl::StatusOr<ExtenderServer> Start(const ServerSettings& settings, const std::string& default_host,
                                              const Backend& backend);

 private:
  std::vector<std::unique_ptr<HttpServer>> servers_;
};

}  // namespace berth::k8shim::spark
