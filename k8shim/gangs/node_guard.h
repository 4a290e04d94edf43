#pragma once

#include <string>

#include "absl/container/flat_hash_map.h"
#include "k8shim/gangs/dialect.h"
#include "k8shim/writes/keyed_writer.h"

namespace berth::k8shim {

// Annotates the nodes that hold slots, which autoscalers cannot see, so that they are not removed. It takes back only
// the annotations that it has set, in this run or an earlier one. Not thread-safe; what it is given must outlive it,
// and it must outlive its requests.
class NodeGuard final : public GangObserver {
 public:
  // Most slots are claimed sooner, and cost no write.
  static constexpr absl::Duration kDelay = absl::Seconds(3);

  // Unless `enabled`, it only takes back.
  NodeGuard(const Cache& cache, Lane& lane, Timers& timers, bool enabled);

  void OnNodeChanged(const std::string& name);
  void OnStatus(const Gang& gang, const GangStatus& before) override;
  void OnGangGone(const Gang& gang) override { Count(gang.status, -1); }

 private:
  void Count(const GangStatus& status, int sign);
  [[nodiscard]] std::optional<KeyedWriter::Write> Compose(const std::string& name) const;

  const Cache& cache_;
  const bool enabled_;
  KeyedWriter writer_;
  absl::flat_hash_map<std::string, int> groups_with_slots_;  // By node.
};

}  // namespace berth::k8shim
