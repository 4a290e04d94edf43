#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "k8shim/timers.h"

namespace berth::k8shim {

// The disruptions of a dry run, by preemptor: a pod's UID, a gang's id, or empty for a queue above its maximum. They
// stay unanswered while their preemptor needs them. Not thread-safe; it must outlive its timers.
class HeldDisruptions {
 public:
  // For a lost reservation to come back. The core may by then count on the same victims for a new one.
  static constexpr absl::Duration kGrace = absl::Seconds(1);

  // `spare` tells the core that a disruption will not be carried out.
  HeldDisruptions(Timers& timers, std::function<void(uint64_t)> spare) : timers_(timers), spare_(std::move(spare)) {}

  void Add(const std::string& preemptor, uint64_t id) { held_[preemptor].ids.push_back(id); }
  // An empty node ends the pod's reservation.
  void OnReservation(const std::string& uid, const std::string& node);
  void Drop(const std::string& preemptor);
  void DropWhere(absl::FunctionRef<bool(const std::string& preemptor)> is_over);
  // Does not tell the core.
  void Clear() { held_.clear(); }

 private:
  struct Held {
    std::vector<uint64_t> ids;
    std::string node;
    uint64_t loss = 0;  // While the reservation is lost, the number of that loss.
  };

  Timers& timers_;
  const std::function<void(uint64_t)> spare_;
  absl::flat_hash_map<std::string, Held> held_;
  uint64_t last_loss_ = 0;
};

}  // namespace berth::k8shim
