#include <mutex>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "common/logging.h"
#include "core/config/parse.h"
#include "core/config/render.h"
#include "core/rest/application_json.h"
#include "core/rest/event_routes.h"
#include "core/rest/health.h"
#include "core/rest/metrics.h"
#include "core/rest/node_json.h"
#include "core/rest/partition_json.h"
#include "core/rest/queue_json.h"
#include "core/rest/routes.h"
#include "core/rest/yunikorn_json.h"

namespace berth {
namespace {

using WriteOfPartition = void (*)(JsonWriter&, PartitionReader&);

void WriteList(JsonWriter& json, HostReader& host, WriteOfPartition write) {
  json.BeginArray();
  for (PartitionReader& reader : PartitionReader::All(host)) write(json, reader);
  json.EndArray();
}

template <WriteOfPartition Write>
HttpResponse GetList(const Call& call) {
  JsonWriter json;
  WriteList(json, call.host, Write);
  return JsonAnswer(json.Take());
}

HttpResponse GetUtilizations(const Call& call) {
  return PartitionReader::All(call.host).empty() ? JsonAnswer("null") : GetList<WriteUtilization>(call);
}

// Shows that the engine's thread answers.
HttpResponse GetLiveness(const Call& call) {
  std::ignore = call.host.Read([](const Host&) {});
  return HttpResponse::Text(200, "ok\n");
}

HttpResponse GetHealth(const Call& call) {
  JsonWriter json;
  WriteHealth(json, call.host);
  return JsonAnswer(json.Take());
}

template <void (History::*Write)(JsonWriter&) const>
HttpResponse GetHistory(const Call& call) {
  JsonWriter json;
  (call.history.*Write)(json);
  return JsonAnswer(json.Take());
}

struct RunningConfig {
  std::shared_ptr<const Config> config;
  TextMap settings;
  std::string problem;  // Why there is no configuration.
};

// Each shim may bring its own. Without a name: that of the partition "default", or else of the first.
RunningConfig FindConfig(HostReader& reader, std::optional<absl::string_view> partition) {
  RunningConfig found;
  std::ignore = reader.Read([&](const Host& host) {
    auto hosted = host.partitions().find(std::string(partition.value_or("default")));
    if (hosted == host.partitions().end() && !partition) hosted = host.partitions().begin();
    if (hosted != host.partitions().end()) {
      const ConfigSources& sources = hosted->second.sources;
      found = {sources.config(), sources.settings(), absl::StrCat("No valid configuration: ", sources.Problem())};
    } else if (partition) {
      found.problem = "Partition not found";
    } else {
      found.config = BuiltInConfig();
    }
  });
  return found;
}

HttpResponse GetConfig(const Call& call) {
  const RunningConfig running = FindConfig(call.host, call.request.Query("partition"));
  if (!running.config) return ErrorAnswer(404, running.problem);
  if (call.request.Header("accept") == "application/json") {
    return JsonAnswer(ConfigAsJson(*running.config, running.settings));
  }
  return {.content_type = "application/x-yaml; charset=UTF-8", .body = ConfigAsYaml(*running.config, running.settings)};
}

HttpResponse PostValidateConf(const Call& call) {
  // The largest text takes a few hundred megabytes to read, and there may be many clients.
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  const absl::StatusOr<std::shared_ptr<const Config>> config = ParseConfig(call.request.body);
  JsonWriter json;
  json.BeginObject().Key("allowed").Bool(config.ok());
  WriteIfSet(json, "reason", config.status().message());
  if (config.ok() && call.request.Query("warnings")) WriteIfSet(json, "warnings", (*config)->warnings);
  return JsonAnswer(json.EndObject().Take());
}

absl::string_view LogLevelName() {
  if (LogEnabled(LogLevel::kDebug)) return "debug";
  if (LogEnabled(LogLevel::kInfo)) return "info";
  return LogEnabled(LogLevel::kWarning) ? "warn" : "error";
}

HttpResponse GetStateDump(const Call& call) {
  JsonWriter json;
  json.BeginObject().Key("timestamp").Int(absl::GetCurrentTimeNanos());
  const auto write_list = [&](absl::string_view key, WriteOfPartition write) {
    JsonWriter list;
    WriteList(list, call.host, write);
    if (const std::string text = list.Take(); text != "[]") json.Key(key).Raw(text);
  };
  write_list("partitions", WritePartition);
  write_list("applications", [](JsonWriter& list, PartitionReader& reader) {
    WriteActiveApplications(list, reader, {});
    WriteCompletedApplications(list, reader);
    WriteRejectedApplications(list, reader);
  });
  call.history.WriteApplications(json.Key("appHistory"));
  write_list("nodes", [](JsonWriter& list, PartitionReader& reader) {
    WriteNodes(list.BeginObject().Key("partitionName").String(reader.name()).Key("nodesInfo"), reader);
    list.EndObject();
  });
  write_list("clusterInfo", WriteCluster);
  call.history.WriteContainers(json.Key("containerHistory"));
  write_list("queues", [](JsonWriter& list, PartitionReader& reader) {
    WriteQueue(list, reader, "root", QueueScope::kPartition);
  });
  json.Key("logLevel").String(LogLevelName());
  if (const RunningConfig running = FindConfig(call.host, {}); running.config) {
    json.Key("config").Raw(ConfigAsJson(*running.config, running.settings));
  }
  write_list("placementRules", [](JsonWriter& list, PartitionReader& reader) {
    WritePlacementRules(list.BeginObject().Key("partition").String(reader.name()).Key("rules"), reader);
    list.EndObject();
  });
  return JsonAnswer(json.EndObject().Take());
}

HttpResponse RedirectToStateDump(const Call& /*call*/) {
  HttpResponse response = HttpResponse::Text(301, "Moved Permanently\n");
  response.headers.emplace_back("Location", "/debug/fullstatedump");
  return response;
}

constexpr Route kRoutes[] = {
    {"healthz", GetLiveness},
    {"metrics", GetMetrics},
    {"ws/v1/metrics", GetMetrics},
    {"ws/v1/events/batch", GetEventBatch},
    {"ws/v1/events/stream", GetEventStream},
    {"ws/v1/clusters", GetList<WriteCluster>},
    {"ws/v1/partitions", GetList<WritePartition>},
    {"ws/v1/config", GetConfig},
    {"ws/v1/validate-conf", PostValidateConf, "POST"},
    {"ws/v1/history/apps", GetHistory<&History::WriteApplications>},
    {"ws/v1/history/containers", GetHistory<&History::WriteContainers>},
    {"ws/v1/scheduler/healthcheck", GetHealth},
    {"ws/v1/scheduler/node-utilizations", GetUtilizations},
    {"ws/v1/fullstatedump", RedirectToStateDump},
    {"debug/fullstatedump", GetStateDump},
};

}  // namespace

absl::Span<const Route> CoreRoutes() { return kRoutes; }

}  // namespace berth
