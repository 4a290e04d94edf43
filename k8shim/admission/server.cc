#include "k8shim/admission/server.h"

#include <utility>

#include "absl/flags/flag.h"
#include "absl/strings/str_cat.h"
#include "common/host_port.h"
#include "common/logging.h"
#include "common/tls.h"

ABSL_FLAG(std::string, webhook, "", "Where to serve the admission webhook, such as :9443. Without it: nowhere.");
ABSL_FLAG(std::string, webhook_cert, "", "The webhook's certificate, a PEM file that is read again when it changes.");
ABSL_FLAG(std::string, webhook_key, "", "The key of --webhook-cert.");

namespace berth::k8shim::admission {

std::string FindFlagMistake() {
  const std::string address = absl::GetFlag(FLAGS_webhook);
  if (address.empty() != absl::GetFlag(FLAGS_webhook_cert).empty() ||
      address.empty() != absl::GetFlag(FLAGS_webhook_key).empty()) {
    return "--webhook, --webhook-cert and --webhook-key go together";
  }
  const absl::Status parsed = HostPort::Parse(address).status();
  return address.empty() || parsed.ok() ? "" : absl::StrCat("--webhook: ", parsed.message());
}

absl::StatusOr<std::unique_ptr<HttpServer>> StartWebhook(const Routing& routing) {
  if (absl::GetFlag(FLAGS_webhook).empty()) return nullptr;
  const absl::StatusOr<HostPort> address = HostPort::Parse(absl::GetFlag(FLAGS_webhook));
  if (!address.ok()) return address.status();
  absl::StatusOr<TlsContext> tls =
      TlsContext::Load({.certificate = absl::GetFlag(FLAGS_webhook_cert), .key = absl::GetFlag(FLAGS_webhook_key)});
  if (!tls.ok()) return tls.status();
  const auto serve = [routing](const HttpRequest& call, const HttpResponder& respond) {
    respond(Review(routing, call));
  };
  auto server = HttpServer::Start(*address, serve, {}, *std::move(tls));
  if (server.ok()) LogInfo("serving the admission webhook at https://%s", (*server)->address().ToString());
  return server;
}

}  // namespace berth::k8shim::admission
