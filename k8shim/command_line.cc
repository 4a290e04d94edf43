#include "k8shim/command_line.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/flags/flag.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/logging.h"
#include "common/utf8.h"
#include "k8shim/admission/server.h"
#include "k8shim/client/kubeconfig.h"
#include "k8shim/spark/install.h"
#include "k8shim/translate/gang_marks.h"
#include "shimlib/tls_flags.h"

ABSL_FLAG(berth::HostPort, core, (berth::HostPort{"127.0.0.1", 9090}), "The gRPC address of berth-core.");
ABSL_FLAG(berth::HostPort, http, (berth::HostPort{"127.0.0.1", 9081}),
          "Where to serve /healthz, /readyz and /metrics.");
ABSL_FLAG(std::string, kubeconfig, "",
          "The kubeconfig file. Without it: $KUBECONFIG, then ~/.kube/config, then the pod's service account.");
ABSL_FLAG(std::string, namespace, "",
          "Where the ConfigMaps and the Lease are. Without it: the service account's or the kubeconfig context's.");
ABSL_FLAG(std::string, partition, "default", "This cluster's name in the core.");
ABSL_FLAG(std::vector<std::string>, scheduler_name, {"berth"},
          "The values of spec.schedulerName that Berth answers to, separated by commas.");
ABSL_FLAG(bool, dry_run, false,
          "Only read the cluster. The core shows what Berth would do with the pods of --scheduler-name.");
ABSL_FLAG(bool, leader_elect, true,
          "Schedule only while holding a Lease, and otherwise stand by. A dry run takes none.");
ABSL_FLAG(std::string, lease_name, "",
          "The Lease, in --namespace. Without it: berth, or berth-NAME if berth is not a --scheduler-name.");
ABSL_FLAG(absl::Duration, lease_duration, berth::k8shim::Elector::Options().duration,
          "How long a standby waits for a silent leader, and a leader for its core.");
ABSL_FLAG(std::string, pod_name, "",
          "This shim's pod, in --namespace. It names the Lease's holder, and is labelled berth.dev/leader=true.");
ABSL_FLAG(int, max_inflight_bindings, 64, "How many bindings may await the API server's answer at once.");
ABSL_FLAG(int, status_writes_per_second, 100, "How many waiting pods may have their condition written in a second.");
ABSL_FLAG(int, event_writes_per_second, 100, "How many Kubernetes events may be created or updated in a second.");
ABSL_FLAG(absl::Duration, volume_timeout, absl::Minutes(10),
          "How long a placed pod holds its room while its claims are being bound.");
ABSL_FLAG(bool, stand_in_pods, false, "Show the missing members of a gang that lacks nodes as pods, for autoscalers.");
ABSL_FLAG(std::string, stand_in_image, berth::k8shim::GangOptions().stand_in_image,
          "The image of stand-in pods, which never run.");
ABSL_FLAG(bool, protect_reserved_nodes, true, "Keep autoscalers from removing nodes on which a gang holds room.");
ABSL_FLAG(std::string, spark_config, "",
          "The install.yml of Palantir's k8s-spark-scheduler. Without it: its defaults.");
ABSL_FLAG(bool, spark_extender, false,
          "Do not bind the pods of spark-scheduler, but answer a kube-scheduler of that name as its extender.");
ABSL_FLAG(absl::Duration, spark_extender_hold, absl::Minutes(1),
          "How long the extender holds the room of a pod that kube-scheduler has not bound.");
ABSL_FLAG(
    bool, network_operator, false,
    "A network operator sets up Channels, and an Application's pods wait for it. Otherwise they count as running.");
ABSL_FLAG(absl::Duration, migration_timeout, berth::k8shim::migration::Settings().phase_timeout,
          "How long each phase of a migration may take before the move is undone.");
ABSL_FLAG(absl::Duration, migration_max_pause, berth::k8shim::migration::Settings().max_pause,
          "How long a live migration may pause writes before it is undone.");
ABSL_FLAG(absl::Duration, migration_retention, berth::k8shim::migration::Settings().retention,
          "How long a finished Migration object is kept.");
ABSL_FLAG(absl::Duration, end_migrations, absl::ZeroDuration(),
          "Schedule nothing, but have the running shim undo or complete every migration, and wait this long for that.");
ABSL_FLAG(
    absl::Duration, remove_leftovers, absl::ZeroDuration(),
    "Schedule nothing, but remove a stopped shim's stand-in pods, finalizers and guards of nodes, trying this long.");

namespace berth::k8shim {
namespace {

constexpr int kMaxInflightBindings = 1000;
// About what an API server binds in a second.
constexpr uint32_t kMaxUnconfirmed = 1000;

bool IsNamePart(absl::string_view part) {
  const auto allowed = [](char c) { return absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '-'; };
  return !part.empty() && part.front() != '-' && part.back() != '-' && std::ranges::all_of(part, allowed);
}

bool IsNamespaceName(const std::string& name) {
  constexpr size_t kLongest = 63;
  return name.empty() || (name.size() <= kLongest && IsNamePart(name));
}

bool IsObjectName(const std::string& name) {
  constexpr size_t kLongest = 253;
  return name.size() <= kLongest && absl::c_all_of(absl::StrSplit(name, '.'), IsNamePart);
}

absl::StatusOr<spark::Install> LoadSparkConfig() {
  const std::string path = absl::GetFlag(FLAGS_spark_config);
  absl::StatusOr<spark::Install> install = path.empty() ? spark::Install() : spark::LoadInstall(path);
  if (!install.ok()) return absl::InvalidArgumentError(absl::StrCat("--spark-config: ", install.status().message()));
  for (const std::string& warning : install->warnings) LogWarning("%s", warning);
  return install;
}

std::vector<std::string> SchedulerNames() {
  std::vector<std::string> names = absl::GetFlag(FLAGS_scheduler_name);
  if (absl::GetFlag(FLAGS_spark_extender) && !absl::c_linear_search(names, kSparkSchedulerName)) {
    names.emplace_back(kSparkSchedulerName);
  }
  return names;
}

// For the pods that the shim makes. Those of Spark's scheduler may be bound by another.
std::string OwnSchedulerName(const std::vector<std::string>& names) {
  const auto name = std::ranges::find_if(names, [](const std::string& it) { return it != kSparkSchedulerName; });
  return name == names.end() ? names.front() : *name;
}

// Two processes on one host must differ.
std::string MakeUpIdentity() {
  std::array<char, 256> host{};
  if (gethostname(host.data(), host.size() - 1) != 0) host = {};
  return absl::StrCat(RepairUtf8(host.data()), "_", absl::Hex(std::random_device()(), absl::kZeroPad8));
}

std::optional<Succession::Options> ElectionOptions(const std::string& space, std::vector<std::string> names) {
  if (!absl::GetFlag(FLAGS_leader_elect) || absl::GetFlag(FLAGS_dry_run)) return std::nullopt;
  std::ranges::sort(names);
  const std::string lease = absl::GetFlag(FLAGS_lease_name);
  const std::string pod = absl::GetFlag(FLAGS_pod_name);
  return Succession::Options{
      .elector = {.lease = {space, lease.empty() ? DefaultLeaseName(names) : lease},
                  .identity = pod.empty() ? MakeUpIdentity() : pod,
                  .purpose = absl::StrCat(absl::StrJoin(names, ","), " in partition ", absl::GetFlag(FLAGS_partition)),
                  .duration = absl::GetFlag(FLAGS_lease_duration)},
      .pod_name = pod};
}

}  // namespace

std::string FindFlagMistake() {
  for (const auto& [flag, name] : {std::pair("--lease-name", absl::GetFlag(FLAGS_lease_name)),
                                   std::pair("--pod-name", absl::GetFlag(FLAGS_pod_name))}) {
    if (!name.empty() && !IsObjectName(name))
      return absl::StrCat(flag, " must be up to 253 lower-case letters, digits, and inner hyphens and dots");
  }
  const absl::Duration lease = absl::GetFlag(FLAGS_lease_duration);
  if (lease < absl::Seconds(2) || lease > absl::Hours(1) || lease % absl::Seconds(1) != absl::ZeroDuration())
    return "--lease-duration must be whole seconds between 2s and 1h";
  if (absl::GetFlag(FLAGS_dry_run) && absl::GetFlag(FLAGS_spark_extender))
    return "--dry-run does not go with --spark-extender, whose answers make kube-scheduler bind pods";
  if (absl::GetFlag(FLAGS_core).port == 0) return "--core needs a port other than 0";
  const std::string partition = absl::GetFlag(FLAGS_partition);
  if (partition.empty() || partition.size() > kMaxNameBytes || RepairUtf8(partition) != partition) {
    return absl::StrCat("--partition must be 1 to ", kMaxNameBytes, " bytes of UTF-8");
  }
  if (!IsNamespaceName(absl::GetFlag(FLAGS_namespace))) {
    return "--namespace must be up to 63 lower-case letters, digits and inner hyphens";
  }
  const std::vector<std::string> names = absl::GetFlag(FLAGS_scheduler_name);
  const auto malformed = [](const std::string& name) { return name.empty() || name.find(' ') != std::string::npos; };
  if (names.empty() || std::ranges::any_of(names, malformed)) {
    return "--scheduler-name must be one or more names, separated by commas without spaces";
  }
  const int bindings = absl::GetFlag(FLAGS_max_inflight_bindings);
  if (bindings < 1 || bindings > kMaxInflightBindings) {
    return absl::StrCat("--max-inflight-bindings must be between 1 and ", kMaxInflightBindings);
  }
  if (absl::GetFlag(FLAGS_status_writes_per_second) < 1) return "--status-writes-per-second must be at least 1";
  if (absl::GetFlag(FLAGS_event_writes_per_second) < 1) return "--event-writes-per-second must be at least 1";
  for (const auto& [flag, time] : {std::pair("--volume-timeout", absl::GetFlag(FLAGS_volume_timeout)),
                                   std::pair("--spark-extender-hold", absl::GetFlag(FLAGS_spark_extender_hold)),
                                   std::pair("--migration-timeout", absl::GetFlag(FLAGS_migration_timeout))}) {
    if (time < absl::Seconds(1) || time > absl::Hours(24)) return absl::StrCat(flag, " must be between 1s and 24h");
  }
  const auto [least, most] = std::minmax({absl::GetFlag(FLAGS_end_migrations), absl::GetFlag(FLAGS_remove_leftovers)});
  if (least != absl::ZeroDuration() || most > absl::Hours(24)) {
    return "give only one of --end-migrations and --remove-leftovers, with a time of up to 24h";
  }
  if (most > absl::ZeroDuration() && absl::GetFlag(FLAGS_dry_run))
    return "--dry-run does not go with --end-migrations or --remove-leftovers";
  if (absl::GetFlag(FLAGS_stand_in_image).empty()) return "--stand-in-image must not be empty";
  const absl::Duration pause = absl::GetFlag(FLAGS_migration_max_pause);
  if (pause < absl::Milliseconds(10) || pause > absl::Minutes(1))
    return "--migration-max-pause must be between 10ms and 1m";
  const absl::Duration retention = absl::GetFlag(FLAGS_migration_retention);
  if (retention < absl::Seconds(1) || retention > absl::Hours(720))
    return "--migration-retention must be between 1s and 720h";
  return admission::FindFlagMistake();
}

absl::StatusOr<CommandLine> ReadCommandLine(absl::Time start_time) {
  const absl::StatusOr<CoreTls> tls = ReadTlsFlags(absl::GetFlag(FLAGS_core));
  if (!tls.ok()) return tls.status();
  const absl::StatusOr<spark::Install> install = LoadSparkConfig();
  if (!install.ok()) return install.status();
  const std::vector<std::string> names = SchedulerNames();
  const std::string kubeconfig = absl::GetFlag(FLAGS_kubeconfig);
  absl::StatusOr<ClusterConfig> cluster =
      LoadClusterConfig(ConfigSources::FromEnvironment(kubeconfig.empty() ? install->kubeconfig : kubeconfig));
  if (!cluster.ok()) return cluster.status();
  std::string config_namespace = absl::GetFlag(FLAGS_namespace);
  if (config_namespace.empty()) config_namespace = cluster->default_namespace;
  const bool dry_run = absl::GetFlag(FLAGS_dry_run);
  Service::Options service = {
      .cluster = *std::move(cluster),
      .scheduler_names = names,
      .core = {.address = absl::GetFlag(FLAGS_core).ToString(),
               .tls = *tls,
               .partition = absl::GetFlag(FLAGS_partition),
               .shim_name = "berth-k8shim",
               .start_time = start_time,
               .max_unconfirmed = dry_run ? 0 : kMaxUnconfirmed,
               .dry_run = dry_run},
      .shim = {.max_inflight_bindings = absl::GetFlag(FLAGS_max_inflight_bindings),
               .status_writes_per_second = absl::GetFlag(FLAGS_status_writes_per_second),
               .event_writes_per_second = absl::GetFlag(FLAGS_event_writes_per_second),
               .config_namespace = config_namespace,
               .volume_timeout = absl::GetFlag(FLAGS_volume_timeout),
               .gangs = {.stand_in_pods = absl::GetFlag(FLAGS_stand_in_pods),
                         .stand_in_image = absl::GetFlag(FLAGS_stand_in_image),
                         .protect_reserved_nodes = absl::GetFlag(FLAGS_protect_reserved_nodes)}},
      .spark = {.install = *install,
                .replaces_palantir = absl::c_linear_search(names, kSparkSchedulerName),
                .extender = absl::GetFlag(FLAGS_spark_extender),
                .extender_hold = absl::GetFlag(FLAGS_spark_extender_hold)},
      .migration = {.phase_timeout = absl::GetFlag(FLAGS_migration_timeout),
                    .max_pause = absl::GetFlag(FLAGS_migration_max_pause),
                    .retention = absl::GetFlag(FLAGS_migration_retention)},
      .swm = {.scheduler = OwnSchedulerName(names), .network_operator = absl::GetFlag(FLAGS_network_operator)},
      .election = ElectionOptions(config_namespace, names)};
  return CommandLine{.service = std::move(service),
                     .http = absl::GetFlag(FLAGS_http),
                     .end_migrations = absl::GetFlag(FLAGS_end_migrations),
                     .remove_leftovers = absl::GetFlag(FLAGS_remove_leftovers)};
}

}  // namespace berth::k8shim
