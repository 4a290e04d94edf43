#include "k8shim/spark/install.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/small_file.h"
#include "common/utf8.h"
#include "k8shim/client/yaml_fields.h"
#include "k8shim/translate/objects.h"

namespace berth::k8shim::spark {
namespace {

constexpr std::array<std::pair<absl::string_view, Binpack>, 5> kBinpackers = {{
    {"distribute-evenly", Binpack::kDistributeEvenly},
    {"tightly-pack", Binpack::kTightlyPack},
    {"az-aware-tightly-pack", Binpack::kAzAwareTightlyPack},
    {"single-az-tightly-pack", Binpack::kSingleAzTightlyPack},
    {"single-az-minimal-fragmentation", Binpack::kSingleAzMinimalFragmentation},
}};
// The core counts time in 64 bits of nanoseconds.
constexpr absl::Duration kLongest = absl::Hours(24 * 365 * 100);

// A mapping that remembers which of its keys have been asked for.
class Section {
 public:
  explicit Section(const YamlFields& fields) : fields_(fields) {}

  // Gives the fields, for reading `key`.
  const YamlFields& Use(absl::string_view key) {
    used_.emplace_back(key);
    return fields_;
  }
  void Fail(absl::string_view key, absl::string_view why) const { fields_.Fail(key, why); }
  Section Child(absl::string_view key) { return Section(Use(key).Mapping(key)); }
  bool Flag(absl::string_view key) { return Use(key).Flag(key); }
  std::string Text(absl::string_view key) { return Use(key).Text(key); }
  std::vector<std::string> Texts(absl::string_view key) { return Use(key).Texts(key); }

  // As in Go, a bare number counts nanoseconds.
  absl::Duration Duration(absl::string_view key) {
    const std::string text = Text(key);
    absl::Duration duration;
    if (int64_t nanoseconds = 0; absl::SimpleAtoi(text, &nanoseconds)) {
      duration = absl::Nanoseconds(nanoseconds);
    } else if (!text.empty() && !absl::ParseDuration(text, &duration)) {
      Fail(key, "must be a duration such as 90s or 1h30m");
    }
    return std::clamp(duration, absl::ZeroDuration(), kLongest);
  }

  // Zero if it is absent.
  uint16_t Port(absl::string_view key) {
    const std::string text = Text(key);
    uint32_t port = 0;
    if (!text.empty() && (!absl::SimpleAtoi(text, &port) || port > UINT16_MAX))
      Fail(key, "must be a port, up to 65535");
    return static_cast<uint16_t>(port);
  }

  void CheckName(absl::string_view key, const std::string& name) const {
    if (name.size() > kMaxNameBytes || RepairUtf8(name) != name) {
      Fail(key, absl::StrCat("must be at most ", kMaxNameBytes, " bytes of UTF-8"));
    }
  }

  [[nodiscard]] std::vector<std::string> UnusedKeys() const {
    std::vector<std::string> keys = fields_.Keys();
    std::erase_if(keys, [this](const std::string& key) { return absl::c_linear_search(used_, key); });
    return keys;
  }

  void WarnOfUnused(std::vector<std::string>& warnings) const {
    for (const std::string& key : UnusedKeys())
      warnings.push_back(fields_.Describe(key, "is not known, and is ignored"));
  }

 private:
  YamlFields fields_;
  std::vector<std::string> used_;
};

void ReadBinpack(Section& root, Install& install) {
  const std::string name = root.Text("binpack");
  std::vector<absl::string_view> names;
  for (const auto& [known, binpack] : kBinpackers) {
    if (name == known) {
      install.binpack = binpack;
      return;
    }
    names.push_back(known);
  }
  if (name.empty()) return;
  install.warnings.push_back(root.Use("binpack").Describe(
      "binpack", absl::StrCat("is none of ", absl::StrJoin(names, ", "), ", so the first of them is used")));
}

void ReadFifo(Section fifo, Install& install) {
  install.enforce_after = fifo.Duration("default-enforce-after-pod-age");
  Section groups = fifo.Child("enforce-after-pod-age-by-instance-group");
  for (const std::string& group : groups.UnusedKeys()) install.enforce_after_by_group[group] = groups.Duration(group);
  fifo.WarnOfUnused(install.warnings);
}

PrioritizedLabel ReadPrioritizedLabel(Section section, Install& install) {
  constexpr absl::string_view kName = "label-name";
  constexpr absl::string_view kValues = "label-values-descending-priority";
  PrioritizedLabel label{.name = section.Text(kName), .values = section.Texts(kValues)};
  if (label.name.empty() && !label.values.empty()) section.Fail(kValues, "needs a label-name beside it");
  if (label.values.size() > kMaxTerms) section.Fail(kValues, absl::StrCat("has more than ", kMaxTerms, " values"));
  section.CheckName(kName, label.name);
  for (const std::string& value : label.values) section.CheckName(kValues, value);
  section.WarnOfUnused(install.warnings);
  return label;
}

void ReadServer(Section section, Install& install) {
  ServerSettings& server = install.server;
  server.host = section.Text("address");
  if (const uint16_t port = section.Port("port"); port != 0) server.port = server.management_port = port;
  if (const uint16_t port = section.Port("management-port"); port != 0) server.management_port = port;
  if (const std::string path = section.Text("context-path"); !path.empty()) {
    server.context_path = absl::StrSplit(path, '/', absl::SkipEmpty());
  }
  server.tls = {.certificate = section.Text("cert-file"),
                .key = section.Text("key-file"),
                .client_authorities = section.Texts("client-ca-files")};
  if (server.tls.key.empty() && !server.tls.certificate.empty())
    section.Fail("cert-file", "needs a key-file beside it");
  if (server.tls.certificate.empty() && !server.tls.key.empty())
    section.Fail("key-file", "needs a cert-file beside it");
  section.WarnOfUnused(install.warnings);
}

Install ReadInstall(Section root) {
  Install install;
  ReadBinpack(root, install);
  install.fifo = root.Flag("fifo");
  ReadFifo(root.Child("fifo-config"), install);
  if (std::string label = root.Text("instance-group-label"); !label.empty()) {
    install.instance_group_label = std::move(label);
  }
  install.executors_in_same_zone = root.Flag("should-schedule-dynamically-allocated-executors-in-same-az");
  if (const absl::Duration timeout = root.Duration("unschedulable-pod-timeout-duration");
      timeout > absl::ZeroDuration()) {
    install.unschedulable_timeout = timeout;
  }
  install.driver_label = ReadPrioritizedLabel(root.Child("driver-prioritized-node-label"), install);
  install.executor_label = ReadPrioritizedLabel(root.Child("executor-prioritized-node-label"), install);
  install.kubeconfig = root.Text("kube-config");
  ReadServer(root.Child("server"), install);
  // These tune Palantir's API client, CRD and server framework, none of which Berth has.
  for (const char* key :
       {"qps", "burst", "async-client-config", "resource-reservation-crd-annotations", "webhook-service-config",
        "use-experimental-host-priorities", "logging", "product-name", "product-version", "metrics-emit-frequency",
        "trace-sample-rate", "management-trace-sample-rate", "use-console-log", "use-wrapped-logs"}) {
    root.Use(key);
  }
  root.WarnOfUnused(install.warnings);
  return install;
}

}  // namespace

absl::StatusOr<Install> ParseInstall(absl::string_view text, const std::string& path) {
  const std::string prefix = path + ": ";
  const absl::StatusOr<YAML::Node> root = ParseYamlMapping(text, prefix);
  if (!root.ok()) return root.status();
  absl::Status status;
  Install install = ReadInstall(Section(YamlFields(*root, prefix, status, /*name_lines=*/true)));
  if (!status.ok()) return status;
  return install;
}

absl::StatusOr<Install> LoadInstall(const std::string& path) {
  const absl::StatusOr<std::string> text = ReadSmallFile(path);
  if (!text.ok()) return text.status();
  return ParseInstall(*text, path);
}

}  // namespace berth::k8shim::spark
