#include <string>

#include "absl/flags/flag.h"
#include "absl/time/clock.h"
#include "common/flags.h"
#include "common/http_server.h"
#include "common/logging.h"
#include "common/stop_signals.h"
#include "core/access/access.h"
#include "core/config/config_file.h"
#include "core/journal/limit.h"
#include "core/journal/recorder.h"
#include "core/replay/command.h"
#include "core/rest/rest_api.h"
#include "core/rpc/rpc_server.h"
#include "core/views/views.h"
#include "core/web/pages.h"
#include "core/whatif/http_route.h"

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
ABSL_FLAG(berth::HostPort, http, (berth::HostPort{"127.0.0.1", 9080}), "Where to serve REST, /metrics and /healthz.");
ABSL_FLAG(berth::NodeOrder::Policy, node_order, berth::NodeOrder::Policy::kSpread,
          "Which of the nodes that fit to choose: spread (the least loaded) or binpack (the most loaded). "
          "A nodesortpolicy in the configuration wins.");
ABSL_FLAG(std::string, config, "",
          "A queues.yaml for every partition, reloaded when it changes. Without it, each shim brings its own.");
ABSL_FLAG(absl::Duration, finished_application_age, absl::Nanoseconds(berth::PartitionOptions().finished_age),
          "How long a finished application stays visible.");
ABSL_FLAG(uint32_t, finished_application_count, berth::PartitionOptions().finished_count,
          "How many finished applications stay visible in each partition.");
ABSL_FLAG(absl::Duration, gang_hold_after, absl::Nanoseconds(berth::PartitionOptions().gang_hold_after),
          "The age from which a refused gang may hold room as it frees, so that smaller work cannot starve it.");
ABSL_FLAG(uint32_t, max_concurrent_moves, berth::PartitionOptions().max_concurrent_moves,
          "How many migrations may be under way at once in each partition. Zero means that nothing is moved.");
ABSL_FLAG(std::string, record, "", "A directory in which to keep a journal of all inputs and decisions.");
ABSL_FLAG(berth::journal::Limit, record_limit, {}, "The most that the journal may take. Its oldest part goes first.");
ABSL_FLAG(std::string, replay, "",
          "Serve nothing, but check that the decisions in this directory's journal are made again. With --config, "
          "report how waits, use and evictions would have changed under that file.");

int main(int argc, char** argv) {
  berth::ParseFlagsOrExit(argc, argv, "berth-core runs Berth's queues and placement for the shims that connect to it.");
  berth::InitLogging("berth-core");
  if (const std::string directory = absl::GetFlag(FLAGS_replay); !directory.empty()) {
    if (absl::GetFlag(FLAGS_record).empty()) return berth::replay::RunCommand(directory, absl::GetFlag(FLAGS_config));
    berth::LogError("--replay and --record exclude each other");
    return 2;
  }
  berth::StopSignals signals;

  const absl::Duration finished_age = absl::GetFlag(FLAGS_finished_application_age);
  if (finished_age < absl::ZeroDuration()) {
    berth::LogError("--finished-application-age must not be negative");
    return 2;
  }
  const auto access = berth::ReadAccessFlags(absl::GetFlag(FLAGS_listen), absl::GetFlag(FLAGS_http));
  if (!access.ok()) {
    berth::LogError("%s", access.status().message());
    return 1;
  }
  absl::StatusOr<std::unique_ptr<berth::journal::Recorder>> journal = nullptr;
  if (const std::string directory = absl::GetFlag(FLAGS_record); !directory.empty()) {
    journal = berth::journal::Recorder::Start(directory, absl::GetFlag(FLAGS_record_limit).bytes,
                                              absl::ToUnixNanos(absl::Now()));
  }
  if (!journal.ok()) {
    berth::LogError("--record: %s", journal.status().message());
    return 1;
  }
  berth::events::Service events;
  berth::Host host({.node_policy = absl::GetFlag(FLAGS_node_order),
                    .finished_age = absl::ToInt64Nanoseconds(finished_age),
                    .finished_count = absl::GetFlag(FLAGS_finished_application_count),
                    .gang_hold_after = absl::ToInt64Nanoseconds(absl::GetFlag(FLAGS_gang_hold_after)),
                    .max_concurrent_moves = absl::GetFlag(FLAGS_max_concurrent_moves)},
                   &events, journal->get());
  absl::StatusOr<std::unique_ptr<berth::ConfigFile>> opened = nullptr;
  if (const std::string path = absl::GetFlag(FLAGS_config); !path.empty()) opened = berth::ConfigFile::Open(path);
  if (!opened.ok()) {
    berth::LogError("--config: %s", opened.status().message());
    return 1;
  }
  if (*opened) host.SetConfigFile((*opened)->current(), absl::ToUnixNanos(absl::Now()));
  const auto rpc = berth::RpcServer::Start(absl::GetFlag(FLAGS_listen), access->grpc_tls, host, events);
  if (!rpc.ok()) {
    berth::LogError("--listen: %s", rpc.status().message());
    return 1;
  }
  std::unique_ptr<berth::ConfigFile> file = *std::move(opened);
  if (file) file->Watch([&](const std::shared_ptr<const berth::Config>& config) { (*rpc)->SetConfigFile(config); });
  berth::History history;
  history.Start((*rpc)->reader());
  berth::views::Views views((*rpc)->reader(), events);
  const auto answer = [&](const berth::HttpRequest& request, const berth::HttpResponder& respond) {
    if (auto page = berth::web::AnswerPage(request)) return respond(*std::move(page));
    if (auto refusal = access->http_guard.Refuse(request)) return respond(*std::move(refusal));
    if (auto view = views.Answer(request)) return respond(*std::move(view));
    if (berth::whatif::IsWhatIf(request)) return respond(berth::whatif::AnswerOverHttp((*rpc)->what_if(), request));
    respond(berth::AnswerRest((*rpc)->reader(), history, events, request));
  };
  const auto http = berth::HttpServer::Start(absl::GetFlag(FLAGS_http), answer, {}, access->http_tls);
  if (!http.ok()) {
    berth::LogError("--http: %s", http.status().message());
    return 1;
  }
  berth::LogInfo("serving gRPC on %s and HTTP on %s", (*rpc)->address().ToString(), (*http)->address().ToString());
  signals.Wait();
  berth::LogInfo("stopping");
  events.Stop();
  return 0;
}
