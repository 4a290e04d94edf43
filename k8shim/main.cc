#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string>
#include <thread>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/str_join.h"
#include "common/flags.h"
#include "common/http_server.h"
#include "common/logging.h"
#include "common/stop_signals.h"
#include "k8shim/admission/server.h"
#include "k8shim/command_line.h"
#include "k8shim/removal/removal.h"
#include "k8shim/service.h"
#include "k8shim/spark/extender_server.h"

namespace berth::k8shim {
namespace {

constexpr int kUsageError = 2;

void Serve(Service& service, const HttpRequest& request, HttpResponder respond) {
  const std::string path = absl::StrJoin(request.path, "/");
  if (path != "healthz" && path != "readyz" && path != "metrics") {
    respond(HttpResponse::Text(404, "not found: the routes are /healthz, /readyz and /metrics\n"));
  } else if (request.method != "GET") {
    HttpResponse response = HttpResponse::Text(405, "only GET is allowed\n");
    response.headers.emplace_back("Allow", "GET, HEAD");
    respond(std::move(response));
  } else if (path == "metrics") {
    service.Scrape(std::move(respond));
  } else {
    // Health goes through the event loop too, so that it fails if the loop hangs.
    service.CheckReadiness([respond = std::move(respond), health = path == "healthz"](const std::string& problem) {
      respond(health || problem.empty() ? HttpResponse::Text(200, "ok\n") : HttpResponse::Text(503, problem + "\n"));
    });
  }
}

// Serves nothing unless the shim is an extender.
absl::StatusOr<spark::ExtenderServer> StartExtender(const CommandLine& asked, Service& service) {
  if (!asked.service.spark.extender) return spark::ExtenderServer();
  return spark::ExtenderServer::Start(asked.service.spark.install.server, asked.http.host,
                                      {.filter = std::bind_front(&Service::Filter, &service),
                                       .check_readiness = std::bind_front(&Service::CheckReadiness, &service)});
}

absl::Status RunRemoval(const CommandLine& asked, StopSignals& signals) {
  // Either step may be cut off anywhere, and run again.
  const std::jthread waiter([&] {
    if (signals.Wait() == StopCause::kSignal) std::_Exit(EXIT_FAILURE);
  });
  absl::Status result = asked.end_migrations > absl::ZeroDuration()
                            ? EndMigrations(asked.service.cluster, asked.end_migrations)
                            : RemoveLeftovers(asked.service.cluster, asked.remove_leftovers);
  signals.RequestStop();
  return result;
}

absl::Status Run(absl::Time start_time, StopSignals& signals) {
  const absl::StatusOr<CommandLine> asked = ReadCommandLine(start_time);
  if (!asked.ok()) return asked.status();
  if (std::max(asked->end_migrations, asked->remove_leftovers) > absl::ZeroDuration())
    return RunRemoval(*asked, signals);
  const Service::Options& options = asked->service;
  const auto webhook = admission::StartWebhook({options.swm.scheduler, options.shim.config_namespace});
  if (!webhook.ok()) return webhook.status();
  Service service(options);
  const absl::StatusOr<spark::ExtenderServer> extender = StartExtender(*asked, service);
  if (!extender.ok()) return extender.status();
  const absl::StatusOr<std::unique_ptr<HttpServer>> http =
      HttpServer::Start(asked->http, std::bind_front(Serve, std::ref(service)));
  if (!http.ok()) return http.status();
  LogInfo("%s pods of %s at %s; serving HTTP on %s", options.core.dry_run ? "dry run: only watching" : "scheduling",
          absl::StrJoin(options.scheduler_names, ", "), options.cluster.server.url, (*http)->address().ToString());

  const std::jthread waiter([&] {
    if (signals.Wait() == StopCause::kSignal) LogInfo("stopping");
    service.Stop();
  });
  absl::Status result = service.Run();
  signals.RequestStop();
  return result;
}

int Main(int argc, const char* const* argv) {
  const absl::Time start_time = absl::Now();
  StopSignals signals;
  ParseFlagsOrExit(argc, argv, "berth-k8shim connects a Kubernetes cluster to berth-core and binds its pods.");
  InitLogging("berth-k8shim");
  if (const std::string mistake = FindFlagMistake(); !mistake.empty()) {
    LogError("%s", mistake);
    return kUsageError;
  }
  const absl::Status result = Run(start_time, signals);
  if (result.ok()) return EXIT_SUCCESS;
  LogError("%s", result.message());
  return EXIT_FAILURE;
}

}  // namespace
}  // namespace berth::k8shim

int main(int argc, char** argv) { return berth::k8shim::Main(argc, argv); }
