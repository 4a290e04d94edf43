#include "k8shim/spark/extender_server.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/logging.h"

namespace berth::k8shim::spark {
namespace {

// What one port serves.
struct Routes {
  std::string prefix;
  bool calls = false;
  bool probes = false;
  ExtenderServer::Backend backend;
};

std::string JoinPath(const std::vector<std::string>& segments) {
  return segments.empty() ? "" : "/" + absl::StrJoin(segments, "/");
}

void Filter(const ExtenderServer::Backend& backend, const std::string& body, const HttpResponder& respond) {
  const absl::StatusOr<Call> call = ReadCall(body);
  if (!call.ok()) {
    // kube-scheduler shows the text of an error only if it comes with 200.
    respond(
        HttpResponse::Json(absl::IsFailedPrecondition(call.status()) ? 200 : 500, WriteError(call.status().message())));
    return;
  }
  backend.filter(*call, [respond, offered = call->nodes](const Answer& answer) {
    respond(HttpResponse::Json(200, WriteAnswer(answer, offered)));
  });
}

void Serve(const Routes& routes, const HttpRequest& request, const HttpResponder& respond) {
  const std::string path = JoinPath(request.path);
  const bool call = routes.calls && path == routes.prefix + "/predicates";
  const bool liveness = path == routes.prefix + "/status/liveness";
  const bool probe = routes.probes && (liveness || path == routes.prefix + "/status/readiness");
  const char* method = call ? "POST" : "GET";
  if (!call && !probe) {
    respond(HttpResponse::Text(404, absl::StrCat("not found: this port serves ", routes.prefix,
                                                 routes.calls ? "/predicates\n" : "/status/liveness and readiness\n")));
  } else if (request.method != method) {
    HttpResponse response = HttpResponse::Text(405, absl::StrCat("only ", method, " is allowed\n"));
    response.headers.emplace_back("Allow", method);
    respond(std::move(response));
  } else if (call) {
    Filter(routes.backend, request.body, respond);
  } else {
    routes.backend.check_readiness([respond, liveness](const std::string& problem) {
      respond(liveness || problem.empty() ? HttpResponse::Text(200, "ok\n") : HttpResponse::Text(503, problem + "\n"));
    });
  }
}

}  // namespace

absl::StatusOr<ExtenderServer> ExtenderServer::Start(const ServerSettings& settings, const std::string& default_host,
                                                     const Backend& backend) {
  ExtenderServer extender;
  const std::string host = settings.host.empty() ? default_host : settings.host;
  const std::string prefix = JoinPath(settings.context_path);
  const auto listen = [&](uint16_t port, const TlsFiles& files) {
    absl::StatusOr<TlsContext> tls = TlsContext::Load(files);
    if (!tls.ok()) return tls.status();
    const Routes routes{prefix, port == settings.port, port == settings.management_port, backend};
    auto server = HttpServer::Start({host, port}, std::bind_front(Serve, routes), {}, *std::move(tls));
    if (!server.ok()) return server.status();
    extender.servers_.push_back(*std::move(server));
    return absl::OkStatus();
  };
  absl::Status status = listen(settings.port, settings.tls);
  if (status.ok() && settings.management_port != settings.port) {
    // The kubelet shows no certificate.
    status = listen(settings.management_port, {.certificate = settings.tls.certificate, .key = settings.tls.key});
  }
  if (!status.ok()) return status;
  LogInfo("serving kube-scheduler at https://%s%s/predicates", extender.servers_.front()->address().ToString(), prefix);
  return extender;
}

}  // namespace berth::k8shim::spark
