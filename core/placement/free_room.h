#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/model/state.h"
#include "core/placement/lanes.h"

namespace berth {

// What is left of one of the node's capacities. Negative if it is overfilled.
inline Sum RoomOn(const Node& node, Amount capacity, When when) {
  return capacity.value - node.load.Taken(capacity.resource, when);
}

inline bool Lacks(const Node& node, Amount need, When when) {
  const Amount* capacity = FindAmount(node.capacity, need.resource);
  return capacity == nullptr || RoomOn(node, *capacity, when) < need.value;
}

inline bool HasRoom(const Node& node, const Resources& request, When when) {
  return std::ranges::none_of(request, [&](const Amount& need) { return Lacks(node, need, when); });
}

inline bool IsLargeEnough(const Node& node, const Resources& request) {
  return std::ranges::all_of(request, [&](const Amount& need) {
    const Amount* capacity = FindAmount(node.capacity, need.resource);
    return capacity != nullptr && capacity->value >= need.value;
  });
}

// What each declared node has free, never below zero, in one array per resource that some node offers.
class FreeRoom {
 public:
  void AddNode(NodeId id, const Node& node);
  void RemoveNode(NodeId id, const Node& node);
  // Call when the node's use has changed.
  void Update(NodeId id, const Node& node);

  [[nodiscard]] int64_t Free(ResourceId resource, NodeId node) const {
    const std::vector<int64_t>& free = offers_[resource].free;
    return node.index < free.size() ? free[node.index] : 0;
  }

  [[nodiscard]] bool Fits(const Resources& request, NodeId node) const {
    return std::ranges::all_of(request, [&](const Amount& need) { return Free(need.resource, node) >= need.value; });
  }

  // The nodes of a block that have this much free.
  [[nodiscard]] uint64_t Scan(Amount need, size_t block) const;

  // The same for their capacities.
  [[nodiscard]] uint64_t ScanCapacity(Amount need, size_t block) const;

  [[nodiscard]] bool IsOffered(ResourceId resource) const { return offers_[resource].nodes > 0; }
  [[nodiscard]] Lanes LanesOf(const Resources& request) const;
  [[nodiscard]] Lanes LanesOf(NodeId node) const;

 private:
  friend struct Reflection;

  struct Offer {
    uint32_t nodes = 0;
    std::vector<int64_t> free;  // By node, in whole blocks.
    std::vector<int64_t> capacity;
  };

  Column<ResourceId, Offer> offers_;
  // The first resources offered get the lanes. Any others are checked node by node.
  std::array<ResourceId, Lanes::kCount> lanes_;
};

}  // namespace berth
