#include <string>

#include "absl/flags/flag.h"
#include "common/flags.h"
#include "common/http_server.h"
#include "common/logging.h"
#include "common/stop_signals.h"
#include "core/rest/rest_api.h"
#include "core/rpc/rpc_server.h"

namespace berth {

bool AbslParseFlag(absl::string_view text, NodeOrder::Policy* policy, std::string* error) {
  if (text != "spread" && text != "binpack") {
    *error = "expected spread or binpack";
    return false;
  }
  *policy = text == "spread" ? NodeOrder::Policy::kSpread : NodeOrder::Policy::kBinPack;
  return true;
}

std::string AbslUnparseFlag(NodeOrder::Policy policy) {
  return policy == NodeOrder::Policy::kSpread ? "spread" : "binpack";
}

}  // namespace berth

ABSL_FLAG(berth::HostPort, listen, (berth::HostPort{"127.0.0.1", 9090}), "Where to serve gRPC, for shims.");
ABSL_FLAG(berth::HostPort, http, (berth::HostPort{"127.0.0.1", 9080}), "Where to serve REST and /healthz.");
ABSL_FLAG(berth::NodeOrder::Policy, node_order, berth::NodeOrder::Policy::kSpread,
          "Which of the nodes that fit to choose: spread (the least loaded) or binpack (the most loaded).");

int main(int argc, char** argv) {
  berth::ParseFlagsOrExit(argc, argv, "berth-core runs Berth's queues and placement for the shims that connect to it.");
  berth::InitLogging("berth-core");
  berth::StopSignals signals;

  berth::Host host({.policy = absl::GetFlag(FLAGS_node_order)});
  const auto rpc = berth::RpcServer::Start(absl::GetFlag(FLAGS_listen), host);
  if (!rpc.ok()) {
    berth::LogError("--listen: %s", rpc.status().message());
    return 1;
  }
  const auto http = berth::HttpServer::Start(
      absl::GetFlag(FLAGS_http), [&](const berth::HttpRequest& request, const berth::HttpResponder& respond) {
        respond(berth::AnswerRest((*rpc)->reader(), request));
      });
  if (!http.ok()) {
    berth::LogError("--http: %s", http.status().message());
    return 1;
  }
  berth::LogInfo("serving gRPC on %s and HTTP on %s", (*rpc)->address().ToString(), (*http)->address().ToString());
  signals.Wait();
  berth::LogInfo("stopping");
  return 0;
}
