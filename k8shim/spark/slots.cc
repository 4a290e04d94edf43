#include "k8shim/spark/slots.h"

#include <algorithm>
#include <deque>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"

namespace berth::k8shim::spark {
namespace {

// Frees the slots of executors that are gone. Returns the executors that have no slot.
std::vector<Slot> DropDeadExecutors(const std::vector<Slot>& executors, std::vector<Slot>& slots) {
  absl::flat_hash_map<absl::string_view, const Slot*> unnamed;
  for (const Slot& executor : executors) unnamed.emplace(executor.pod, &executor);
  for (Slot& slot : slots) {
    if (const auto alive = unnamed.extract(slot.pod)) {
      slot.node = alive.mapped()->node;
    } else {
      slot.pod.clear();
    }
  }
  std::vector<Slot> rest = executors;
  std::erase_if(rest, [&](const Slot& executor) { return !unnamed.contains(executor.pod); });
  return rest;
}

std::vector<Slot*> WithoutPod(std::vector<Slot>& slots) {
  std::vector<Slot*> open;
  for (Slot& slot : slots) {
    if (slot.pod.empty()) open.push_back(&slot);
  }
  return open;
}

// Removes from both lists what it has matched.
void ClaimOnSameNode(std::vector<Slot>& unnamed, std::vector<Slot*>& open) {
  std::map<std::string, std::deque<Slot*>> by_node;
  for (Slot* slot : open) by_node[slot->node].push_back(slot);
  std::erase_if(unnamed, [&](const Slot& executor) {
    std::deque<Slot*>& here = by_node[executor.node];
    if (here.empty()) return false;
    here.front()->pod = executor.pod;
    here.pop_front();
    return true;
  });
  std::erase_if(open, [](const Slot* slot) { return !slot->pod.empty(); });
}

}  // namespace

void UpdateSlots(const std::vector<Slot>& executors, const GroupStatus& status, std::vector<Slot>& slots) {
  std::vector<Slot> unnamed = DropDeadExecutors(executors, slots);
  std::vector<Slot*> open = WithoutPod(slots);
  ClaimOnSameNode(unnamed, open);

  Slots held = status.slots;
  std::erase_if(open, [&](const Slot* slot) {
    const auto here = held.find(slot->node);
    if (here == held.end() || here->second == 0) return false;
    --here->second;
    return true;
  });
  auto next = open.begin();
  for (auto [node, count] : held) {
    for (; count > 0 && next != open.end(); --count) (*next++)->node = node;
  }
  // Otherwise one of the slots that are left may belong to an executor that is being bound.
  if (status.placed <= executors.size()) {
    for (const Slot& executor : unnamed) {
      if (next != open.end()) **next++ = executor;
    }
  }
  for (uint32_t lost = status.missing + status.timed_out; lost > 0 && next != open.end(); --lost)
    (*next++)->node.clear();
}

Slots UnclaimedSlots(const std::vector<Slot>& executors, std::vector<Slot> slots) {
  std::vector<Slot> unnamed = DropDeadExecutors(executors, slots);
  std::vector<Slot*> open = WithoutPod(slots);
  ClaimOnSameNode(unnamed, open);
  Slots unclaimed;
  for (size_t i = unnamed.size(); i < open.size(); ++i) {
    if (!open[i]->node.empty()) ++unclaimed[open[i]->node];
  }
  return unclaimed;
}

}  // namespace berth::k8shim::spark
