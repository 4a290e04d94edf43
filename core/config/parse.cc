#include "core/config/parse.h"

#include <openssl/sha.h>

#include <array>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/check.h"
#include "core/config/document.h"
#include "core/config/read_amounts.h"
#include "core/config/read_queues.h"
#include "core/config/read_rules.h"
#include "core/config/schema.h"

namespace berth {
namespace {

constexpr absl::string_view kBuiltInText = R"(partitions:
  - name: default
    placementrules:
      - name: tag
        value: namespace
        create: true
    queues:
      - name: root
        submitacl: "*"
        properties:
          preemption.priority: enabled
)";

// SHA-256 of the text without its `checksum` line.
std::string Checksum(absl::string_view text) {
  std::string hashed = absl::StrCat("\n", text);
  if (const size_t start = hashed.find("\nchecksum:"); start != std::string::npos) {
    const size_t end = hashed.find('\n', start + 1);
    hashed.erase(start + 1, end == std::string::npos ? end : end - start);
  }
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(hashed.data()) + 1, hashed.size() - 1, digest.data());
  return absl::AsciiStrToUpper(absl::BytesToHexString({reinterpret_cast<const char*>(digest.data()), digest.size()}));
}

std::optional<bool> ReadBinPack(const Field& field) {
  const std::string type = absl::AsciiStrToLower(field.text());
  if (type.empty()) return {};
  if (type != "fair" && type != "binpacking") {
    field.Fail(absl::StrCat("unknown policy ", Quoted(field.text()), Suggestion(type, {"fair", "binpacking"})));
  }
  return type == "binpacking";
}

std::vector<PartitionConfig> ReadPartitions(const Field& field) {
  if (!field.has_items()) field.Fail("at least one partition is needed");
  std::vector<PartitionConfig> partitions;
  absl::flat_hash_map<std::string, int> lines;
  QueueTally tally;
  size_t rules = 0;
  for (const Field& item : field.Items()) {
    if (field.failed()) break;
    PartitionConfig& partition = partitions.emplace_back();
    const absl::string_view name = item["name"].text();
    partition.name = std::string(name.empty() || absl::EqualsIgnoreCase(name, "default") ? "default" : name);
    if (const auto [first, added] = lines.emplace(absl::AsciiStrToLower(partition.name), item.line()); !added) {
      item["name"].Fail(absl::StrCat("the partition on line ", first->second, " has the same name, ignoring case"));
    }
    partition.root = ReadQueues(item, tally);
    partition.rules = ReadRules(item["placementrules"], partition.root, rules);
    partition.bin_pack = ReadBinPack(item["nodesortpolicy"]["type"]);
    partition.resource_weights = ReadWeights(item["nodesortpolicy"]["resourceweights"]);
    partition.preemption_enabled = item["preemption"]["enabled"].Flag(true);
    partition.quota_preemption_enabled = item["preemption"]["quotapreemptionenabled"].Flag();
    if (const Field resolver = item["usergroupresolver"]["type"]; !resolver.text().empty()) {
      resolver.Warn("has no effect: groups are never looked up, and an application has those that it arrives with");
    }
  }
  return partitions;
}

// Null if the text holds nothing.
absl::StatusOr<std::shared_ptr<Config>> Read(absl::string_view text) {
  if (text.size() > kMaxConfigBytes) {
    return absl::InvalidArgumentError(absl::StrCat("the configuration is larger than ", kMaxConfigBytes >> 20, " MiB"));
  }
  auto document = std::make_shared<ConfigDocument>();
  if (absl::Status status = document->tree.Read(text); !status.ok()) return status;
  if (document->tree.root() == nullptr) return std::shared_ptr<Config>();
  Findings findings;
  const Field top(document->tree.root(), findings);
  CheckSchema(top, Section::kDocument);
  if (top.failed()) return findings.error;
  auto config = std::make_shared<Config>();
  config->partitions = ReadPartitions(top["partitions"]);
  if (top.failed()) return findings.error;
  config->checksum = Checksum(text);
  config->warnings = std::move(findings.warnings);
  config->document = std::move(document);
  return config;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Config>> ParseConfig(absl::string_view text) {
  absl::StatusOr<std::shared_ptr<Config>> config = Read(text);
  if (!config.ok()) return config.status();
  if (*config == nullptr) return BuiltInConfig();
  return std::shared_ptr<const Config>(*std::move(config));
}

std::shared_ptr<const Config> BuiltInConfig() {
  static const auto& built_in = *new std::shared_ptr<const Config>([] {
    absl::StatusOr<std::shared_ptr<Config>> config = Read(kBuiltInText);
    Check(config.ok(), "the built-in configuration is valid");
    (*config)->built_in = true;
    return *std::move(config);
  }());
  return built_in;
}

}  // namespace berth
