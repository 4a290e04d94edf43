#include "k8shim/configuration/configurator.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/logging.h"
#include "shimlib/update_writer.h"

namespace berth::k8shim {
namespace {

constexpr size_t kMaxWarnings = 10;

}  // namespace

Configurator::Configurator(const Cache& cache, const std::string& space, Lane& lane, EventWriter& events,
                           Timers& timers)
    : cache_(cache), space_(space), events_(events), last_accepted_(cache, space, lane, timers) {}

void Configurator::OnStreamOpened(UpdateWriter& writer) {
  writer_ = &writer;
  OfferIfChanged();
}

void Configurator::OnStreamClosed() {
  writer_ = nullptr;
  offered_ = nullptr;
  unanswered_.clear();
}

void Configurator::OnConfigMapsChanged() {
  last_accepted_.Repair();
  if (writer_ != nullptr) OfferIfChanged();
}

void Configurator::OnResult(const v1::ConfigurationResult& result) {
  const auto answered = unanswered_.extract(result.version());
  if (answered.empty()) return;
  const Offer& offer = answered.mapped();
  if (result.error().empty()) last_accepted_.Keep(offer->text);
  if (reported_ == nullptr || *reported_ != *offer) Report(*offer, result);
  reported_ = offer;
}

void Configurator::OfferIfChanged() {
  std::vector<const ConfigMap*> maps;
  for (const char* name : kConfigMaps) maps.push_back(cache_.FindConfigMap(name));
  Configuration merged = Merge(maps);
  if (offered_ != nullptr && *offered_ == merged) return;
  offered_ = std::make_shared<Configuration>(std::move(merged));
  v1::Configuration message;
  message.set_version(absl::StrCat(++last_version_));
  message.set_queues_yaml(offered_->text);
  message.set_read_error(offered_->read_error);
  message.set_last_accepted_yaml(last_accepted_.Text());
  message.mutable_settings()->insert(offered_->settings.begin(), offered_->settings.end());
  unanswered_[message.version()] = offered_;
  writer_->Add(std::move(message));
}

void Configurator::Report(const Configuration& configuration, const v1::ConfigurationResult& result) {
  const Source& source = configuration.source;
  std::vector<Configuration::Warning> warnings = configuration.warnings;
  if (!result.error().empty()) {
    Warn(source, "ConfigurationRefused", absl::StrCat("refused: ", result.error()));
  } else if (configuration.text.empty()) {
    LogInfo("no ConfigMap in the namespace %s holds queues", space_);
  } else if (result.overridden()) {
    warnings.push_back({source, "not used, as the core has a --config file"});
  } else {
    LogInfo("ConfigMap %s/%s, %s: accepted", space_, source.name, source.key);
  }
  for (const std::string& warning : result.warnings()) {
    const auto setting = configuration.setting_sources.find(warning.substr(0, warning.find(' ')));
    warnings.push_back({setting == configuration.setting_sources.end() ? source : setting->second, warning});
  }
  if (warnings.size() > kMaxWarnings) {
    absl::StrAppend(&warnings[kMaxWarnings - 1].text, " (and ", warnings.size() - kMaxWarnings, " more warnings)");
    warnings.resize(kMaxWarnings);
  }
  for (const Configuration::Warning& warning : warnings) Warn(warning.source, "ConfigurationWarning", warning.text);
}

void Configurator::Warn(const Source& source, const char* reason, const std::string& text) {
  const std::string note = absl::StrCat(source.key, ": ", text);
  LogWarning("ConfigMap %s/%s, %s", space_, source.name, note);
  events_.Post({.kind = "ConfigMap",
                .space = space_,
                .name = source.name,
                .uid = source.uid,
                .warning = true,
                .action = "Configuring",
                .reason = reason,
                .note = note});
}

}  // namespace berth::k8shim
