#include "core/placement/free_room.h"

#include <algorithm>

#include "core/model/node_set.h"
#include "core/placement/scan.h"

namespace berth {
namespace {

uint64_t AtLeast(const std::vector<int64_t>& amounts, int64_t least, size_t block) {
  return block * kBlockSize < amounts.size() ? ScanBlock(&amounts[block * kBlockSize], least) : 0;
}

}  // namespace

void FreeRoom::AddNode(NodeId id, const Node& node) {
  for (const Amount& capacity : node.capacity) {
    Offer& offer = offers_[capacity.resource];
    if (id.index >= offer.free.size()) offer.free.resize(size_t{(id.index / kBlockSize) + 1} * kBlockSize);
    offer.capacity.resize(offer.free.size());
    offer.capacity[id.index] = capacity.value;
    if (offer.nodes++ > 0) continue;
    if (auto* lane = std::ranges::find(lanes_, ResourceId{}); lane != lanes_.end()) *lane = capacity.resource;
  }
  Update(id, node);
}

void FreeRoom::RemoveNode(NodeId id, const Node& node) {
  for (const Amount& capacity : node.capacity) {
    Offer& offer = offers_[capacity.resource];
    offer.free[id.index] = offer.capacity[id.index] = 0;
    if (--offer.nodes > 0) continue;
    offer = {};
    std::ranges::replace(lanes_, capacity.resource, ResourceId{});
  }
}

void FreeRoom::Update(NodeId id, const Node& node) {
  for (const Amount& capacity : node.capacity) {
    offers_[capacity.resource].free[id.index] = Clamp(RoomOn(node, capacity, When::kNow));
  }
}

uint64_t FreeRoom::Scan(Amount need, size_t block) const {
  return AtLeast(offers_[need.resource].free, need.value, block);
}

uint64_t FreeRoom::ScanCapacity(Amount need, size_t block) const {
  return AtLeast(offers_[need.resource].capacity, need.value, block);
}

Lanes FreeRoom::LanesOf(const Resources& request) const {
  Lanes lanes;
  for (const Amount& need : request) {
    const size_t lane = std::ranges::find(lanes_, need.resource) - lanes_.begin();
    if (lane < Lanes::kCount) lanes.values[lane] = static_cast<float>(need.value);
  }
  return lanes;
}

Lanes FreeRoom::LanesOf(NodeId node) const {
  Lanes lanes;
  for (size_t lane = 0; lane < Lanes::kCount; ++lane) {
    if (lanes_[lane]) lanes.values[lane] = static_cast<float>(Free(lanes_[lane], node));
  }
  return lanes;
}

}  // namespace berth
