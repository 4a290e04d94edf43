#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "k8shim/cache/cache.h"
#include "k8shim/configuration/last_accepted.h"
#include "k8shim/configuration/merge.h"
#include "k8shim/events/event_writer.h"
#include "k8shim/timers.h"
#include "k8shim/writes/lane.h"

namespace berth {
class UpdateWriter;
namespace v1 {
class ConfigurationResult;
}
}  // namespace berth

namespace berth::k8shim {

// Offers the core what the ConfigMaps say, and tells their editors what it made of that. Not thread-safe; what it is
// given must outlive it, and it must outlive its requests.
class Configurator {
 public:
  // `space` is the namespace of the cache's ConfigMaps.
  Configurator(const Cache& cache, const std::string& space, Lane& lane, EventWriter& events, Timers& timers);

  // The writer is used until OnStreamClosed.
  void OnStreamOpened(UpdateWriter& writer);
  void OnStreamClosed();
  void OnConfigMapsChanged();
  void OnResult(const v1::ConfigurationResult& result);

 private:
  using Offer = std::shared_ptr<const Configuration>;

  void OfferIfChanged();
  void Report(const Configuration& configuration, const v1::ConfigurationResult& result);
  void Warn(const Source& source, const char* reason, const std::string& text);

  const Cache& cache_;
  const std::string space_;
  EventWriter& events_;
  LastAccepted last_accepted_;
  UpdateWriter* writer_ = nullptr;
  Offer offered_;                            // The latest on this stream.
  std::map<std::string, Offer> unanswered_;  // By version.
  Offer reported_;                           // So that a new stream repeats no event.
  uint64_t last_version_ = 0;
};

}  // namespace berth::k8shim
