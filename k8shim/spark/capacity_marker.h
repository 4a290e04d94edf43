#pragma once

#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "k8shim/gangs/dialect.h"
#include "k8shim/spark/context.h"
#include "k8shim/writes/keyed_writer.h"

namespace berth::k8shim::spark {

// Sets the condition PodExceedsClusterCapacity on drivers that have waited for too long.
class CapacityMarker final : public GangObserver {
 public:
  explicit CapacityMarker(const Context& context);

 private:
  void OnPodChanged(const PodPtr& before, const PodPtr& after) override;
  void OnStatus(const Gang& gang, const GangStatus& before) override;

  std::optional<KeyedWriter::Write> Compose(const std::string& uid);

  const Context context_;
  KeyedWriter writer_;
  // For each driver that has been told to wait, by UID: what has been written.
  absl::flat_hash_map<std::string, std::optional<bool>> marks_;
};

}  // namespace berth::k8shim::spark
