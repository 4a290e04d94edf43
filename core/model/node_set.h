#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "core/model/ids.h"

namespace berth {

// Node ids come in blocks of this many: one word of a NodeSet, and one step of a scan.
inline constexpr uint32_t kBlockSize = 64;

// Calls `visit` with each node of a block whose bit is set.
template <typename Visit>
void ForEachNode(size_t block, uint64_t bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) {
    visit(NodeId{static_cast<uint32_t>((block * kBlockSize) + std::countr_zero(bits))});
  }
}

class NodeSet {
 public:
  void Insert(NodeId node) {
    if (BlockOf(node) >= blocks_.size()) blocks_.resize(BlockOf(node) + 1);
    blocks_[BlockOf(node)] |= BitOf(node);
  }

  void Erase(NodeId node) {
    if (Contains(node)) blocks_[BlockOf(node)] &= ~BitOf(node);
  }

  [[nodiscard]] bool Contains(NodeId node) const {
    return BlockOf(node) < blocks_.size() && (blocks_[BlockOf(node)] & BitOf(node)) != 0;
  }

  [[nodiscard]] bool empty() const {
    return std::ranges::all_of(blocks_, [](uint64_t block) { return block == 0; });
  }
  [[nodiscard]] const std::vector<uint64_t>& blocks() const { return blocks_; }

  friend NodeSet operator&(NodeSet left, const NodeSet& right) {
    left.blocks_.resize(std::min(left.blocks_.size(), right.blocks_.size()));
    for (size_t i = 0; i < left.blocks_.size(); ++i) left.blocks_[i] &= right.blocks_[i];
    return left;
  }

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (size_t block = 0; block < blocks_.size(); ++block) ForEachNode(block, blocks_[block], visit);
  }

 private:
  friend struct Reflection;

  static size_t BlockOf(NodeId node) { return node.index / kBlockSize; }
  static uint64_t BitOf(NodeId node) { return uint64_t{1} << (node.index % kBlockSize); }

  std::vector<uint64_t> blocks_;
};

}  // namespace berth
