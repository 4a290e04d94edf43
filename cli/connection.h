#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "cli/arguments.h"
#include "k8shim/client/api_message.h"

namespace berth::cli {

// Blocking calls to the core and to the API server. The core is at --server, or else behind the API server's service
// proxy. The kubeconfig is read when first needed. A request's own `timeout` is ignored: --request-timeout applies.
//
// A call returns the body of a 2xx answer. Any other outcome is an error whose message is fit for the user:
// NotFound for the addressee's 404, InvalidArgument for its 400, 413 or 422, AlreadyExists for 409, PermissionDenied
// for 401 and 403, Unavailable for what may pass (no answer, 429, 5xx), and FailedPrecondition for a fault in the
// set-up.
class Connection {
 public:
  // The flags that Open reads.
  static std::vector<Flag> Flags();
  // Checks the flags, but connects to nothing.
  static absl::StatusOr<std::unique_ptr<Connection>> Open(const Arguments& arguments);
  virtual ~Connection() = default;

  // `request.path` is the core's own: ApiPath({"ws", "v1", "partitions"}).
  virtual absl::StatusOr<std::string> Core(ApiRequest request) = 0;
  virtual absl::StatusOr<std::string> Api(ApiRequest request) = 0;

  // Hands over each line of a watch on the API server, until it ends or `line` returns false. `line` may make no call.
  virtual absl::Status Watch(ApiRequest request, const std::function<bool(absl::string_view)>& line) = 0;

  // That of -n, else the context's. With --server and no kubeconfig, "default".
  virtual absl::StatusOr<std::string> Namespace() = 0;
  // That of --partition, else "default".
  [[nodiscard]] virtual const std::string& partition() const = 0;
};

}  // namespace berth::cli
