#include "core/host/config_sources.h"

#include "absl/strings/str_cat.h"
#include "core/config/parse.h"

namespace berth {
namespace {

const PartitionConfig* FindPart(const Config& config, const std::string& partition) {
  for (const PartitionConfig& part : config.partitions) {
    if (config.built_in || part.name == partition) return &part;
  }
  return nullptr;
}

std::string NotListed(const std::string& partition) {
  return absl::StrCat("partitions: none is named \"", partition, "\"");
}

}  // namespace

ConfigSources::ConfigSources(std::string partition) : partition_(std::move(partition)), shim_(BuiltInConfig()) {}

std::string ConfigSources::Accept(const std::string& text) {
  if (!shim_ || text != shim_text_) {
    absl::StatusOr<std::shared_ptr<const Config>> parsed = ParseConfig(text);
    if (!parsed.ok()) return std::string(parsed.status().message());
    if (FindPart(**parsed, partition_) == nullptr) return NotListed(partition_);
    shim_ = *std::move(parsed);
    shim_text_ = text;
  }
  is_settled_ = true;
  return "";
}

ConfigurationResult ConfigSources::Offer(ShimConfiguration offered) {
  offered_on_stream_ = true;
  settings_ = std::move(offered.settings);
  ConfigurationResult result{.version = std::move(offered.version),
                             .error = offered.read_error.empty() ? Accept(offered.text) : offered.read_error,
                             .overridden = file_ != nullptr};
  if (result.error.empty()) {
    result.warnings = shim_->warnings;
  } else if (!(is_settled_ || skips_snapshot_) || !shim_) {
    shim_problem_ = result.error;
    if (offered.last_accepted_text.empty() || !Accept(offered.last_accepted_text).empty()) shim_ = nullptr;
  }
  return result;
}

void ConfigSources::EndSnapshot() {
  if (!offered_on_stream_) Offer({});
}

std::shared_ptr<const PartitionConfig> ConfigSources::PartitionPart() const {
  const PartitionConfig* part = config() ? FindPart(*config(), partition_) : nullptr;
  return part == nullptr ? nullptr : std::shared_ptr<const PartitionConfig>(config(), part);
}

std::string ConfigSources::Problem() const {
  if (PartitionPart()) return "";
  return file_ ? NotListed(partition_) : shim_problem_;
}

}  // namespace berth
