#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "core/model/ids.h"
#include "core/model/table.h"
#include "core/placement/lanes.h"
#include "core/placement/node_order.h"

namespace berth {

// Nodes in order of rank and name, in a search tree whose subtrees know their largest free room, so that a search
// skips those in which nothing can fit. It is a treap, linked by ids so that it can be copied.
class NodeIndex {
 public:
  struct Found {
    NodeId node;
    bool gave_up = false;
    uint32_t steps = 0;
  };

  // Adds the node, or moves it.
  void Put(NodeId node, const std::string& name, NodeRank rank, const Lanes& free);
  // Does nothing if the node is absent.
  void Erase(NodeId node);

  // The first node whose lanes cover `need` and that `accept` takes. Gives up after about `max_steps`.
  [[nodiscard]] Found First(const Lanes& need, uint32_t max_steps, absl::FunctionRef<bool(NodeId)> accept) const;

  // Both must be in the index.
  [[nodiscard]] bool Before(NodeId left, NodeId right) const;

 private:
  friend struct Reflection;

  struct Entry {
    NodeRank rank;
    NodeId parent;
    std::array<NodeId, 2> children;
    bool present = false;
    Lanes most_free;  // In this subtree.
    Lanes free;
    std::string name;
  };

  void Search(NodeId at, const Lanes& need, uint32_t max_steps, absl::FunctionRef<bool(NodeId)> accept,
              Found& found) const;
  NodeId& LinkTo(NodeId node);
  void RotateUp(NodeId node);
  // Returns whether most_free changed.
  bool Recompute(NodeId node);

  Column<NodeId, Entry> entries_;
  NodeId root_;
};

}  // namespace berth
