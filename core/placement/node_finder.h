#pragma once

#include "absl/types/span.h"
#include "core/model/effort.h"
#include "core/model/refusal.h"
#include "core/model/state.h"
#include "core/placement/eligibility.h"
#include "core/placement/free_room.h"
#include "core/placement/node_index.h"
#include "core/placement/node_order.h"

namespace berth {

// Finds the best node for a variant of a shape, or says why there is none. It must be told of every change to a
// declared node.
class NodeFinder {
 public:
  void SetOrder(const State& state, NodeOrder order);
  [[nodiscard]] const NodeOrder& order() const { return order_; }
  [[nodiscard]] const FreeRoom& room() const { return room_; }

  // An edit is RemoveNode before the change and AddNode after it.
  void AddNode(const State& state, NodeId node);
  void RemoveNode(const State& state, NodeId node);
  void UseChanged(const State& state, NodeId node);
  // Call when the shape's last waiting ask goes.
  void Forget(ShapeId shape) { eligibility_.Forget(shape); }

  // None if no node fits.
  NodeId Find(const State& state, ShapeId shape, Effort& effort, const NodeSet* within = nullptr);
  NodeId FindAmong(const State& state, ShapeId shape, absl::Span<const NodeId> nodes, Effort& effort);
  bool FitsAmong(const State& state, ShapeId shape, absl::Span<const NodeId> nodes, Effort& effort);

  // Valid until the next call that is not const.
  const NodeSet& EligibleNodes(const State& state, ShapeId shape, Effort& effort) {
    return eligibility_.Of(state, shape, effort).nodes;
  }

  // Visits the eligible nodes that have room for the shape, whatever its relations say.
  void ForEachWithRoom(const State& state, ShapeId shape, Effort& effort, absl::FunctionRef<void(NodeId)> visit);

  // Those of the nodes that would hold the request if they were empty. It may stop once it has `enough`.
  std::vector<NodeId> LargeEnough(const Resources& request, const NodeSet& nodes, Effort& effort,
                                  size_t enough = SIZE_MAX) const;

  // Accounts for every node, or is empty if one fits.
  [[nodiscard]] Refusals Explain(const State& state, ShapeId shape, Effort& effort) const;

 private:
  friend struct Reflection;

  struct Best {
    NodeId node;
    std::pair<Tier, Penalty> standing;
    Penalty floor;  // No node has less.
  };

  void RankMovedNodes(const State& state, Effort& effort);
  [[nodiscard]] uint64_t WithRoom(const Resources& request, const NodeSet& nodes, size_t block) const;
  NodeId FindInTier(const State& state, const Shape& shape, const NodeSet& tier, Effort& effort) const;
  NodeId FindByScan(const State& state, const Shape& shape, const NodeSet& tier, Penalty floor, Effort& effort) const;
  // Makes a node that has room the best, if it is better and passes the shape's relations.
  void Consider(const State& state, const Shape& shape, NodeId node, Tier tier, Best& best) const;
  [[nodiscard]] bool packs() const { return order_.policy == NodeOrder::Policy::kBinPack; }
  // Moves the nodes that lack a resource from `remaining` to `refusals`.
  void ExplainRoom(const State& state, const Resources& request, std::vector<uint64_t>& remaining, Refusals& refusals,
                   Effort& effort) const;

  NodeOrder order_;
  FreeRoom room_;
  Eligibility eligibility_;
  NodeIndex index_;
  IdSet<NodeId> moved_;  // Ranked only before a search, so that many changes to a node cost one move.
};

}  // namespace berth
