#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "k8shim/gangs/spec.h"

namespace berth::k8shim::spark {

// A ResourceReservation's slot. One without a node has no room at present, and one without a pod is unclaimed.
struct Slot {
  std::string node;
  std::string pod;

  friend bool operator==(const Slot&, const Slot&) = default;
};

// The core counts slots and gives them no names. This keeps each executor at one position for as long as it lives, and
// gives the position of a dead one to its replacement, or to a surplus executor.
//
// `executors` are those that are bound, the oldest first. Either they or `status` may be slightly ahead of the other.
void UpdateSlots(const std::vector<Slot>& executors, const GroupStatus& status, std::vector<Slot>& slots);

// For recovery: the slots that no executor holds, although `slots` may be too old to name it.
Slots UnclaimedSlots(const std::vector<Slot>& executors, std::vector<Slot> slots);

}  // namespace berth::k8shim::spark
