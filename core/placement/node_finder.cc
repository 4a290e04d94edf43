#include "core/placement/node_finder.h"

#include <algorithm>
#include <optional>

namespace berth {
namespace {

constexpr uint64_t kEffortPerMove = 30;
// Enough to reach a leaf of the largest index and look around.
constexpr uint32_t kLeastSteps = 64;

}  // namespace

void NodeFinder::SetOrder(const State& state, NodeOrder order) {
  if (order == order_) return;
  order_ = std::move(order);
  for (const NodeId node : state.nodes) {
    if (state.nodes[node].declared) moved_.Insert(node);
  }
}

void NodeFinder::AddNode(const State& state, NodeId node) {
  room_.AddNode(node, state.nodes[node]);
  eligibility_.AddNode(node, state.nodes[node].spec);
  moved_.Insert(node);
}

void NodeFinder::RemoveNode(const State& state, NodeId node) {
  room_.RemoveNode(node, state.nodes[node]);
  eligibility_.RemoveNode(node, state.nodes[node].spec);
  index_.Erase(node);
  moved_.Erase(node);
}

void NodeFinder::UseChanged(const State& state, NodeId node) {
  room_.Update(node, state.nodes[node]);
  moved_.Insert(node);
}

void NodeFinder::RankMovedNodes(const State& state, Effort& effort) {
  while (!moved_.empty()) {
    const NodeId node = moved_.Pop();
    index_.Put(node, state.nodes[node].name, RankOf(state, order_, node), room_.LanesOf(node));
    effort.Spend(kEffortPerMove);
  }
}

NodeId NodeFinder::Find(const State& state, ShapeId shape, Effort& effort) {
  const Resources& request = state.shapes[shape].request;
  if (!std::ranges::all_of(request, [&](const Amount& need) { return room_.IsOffered(need.resource); })) return {};
  RankMovedNodes(state, effort);
  const NodeSet& eligible = eligibility_.Of(state, shape, effort).nodes;
  // When the best-ranked nodes are not eligible, walking past them soon costs more than a scan of those that are.
  const auto max_steps = static_cast<uint32_t>(kLeastSteps + (2 * eligible.blocks().size()));
  const NodeIndex::Found found = index_.First(room_.LanesOf(request), max_steps, [&](NodeId node) {
    return eligible.Contains(node) && room_.Fits(request, node);
  });
  effort.Spend(found.steps);
  return found.gave_up ? FindByScan(request, eligible, effort) : found.node;
}

NodeId NodeFinder::FindByScan(const Resources& request, const NodeSet& eligible, Effort& effort) const {
  NodeId best;
  for (size_t block = 0; block < eligible.blocks().size(); ++block) {
    uint64_t fitting = eligible.blocks()[block];
    for (const Amount& need : request) {
      if (fitting != 0) fitting &= room_.Scan(need, block);
    }
    ForEachNode(block, fitting, [&](NodeId node) { best = Better(best, node); });
    effort.Spend(request.size() + std::popcount(fitting));
  }
  return best;
}

NodeId NodeFinder::FindAmong(const State& state, ShapeId shape, absl::Span<const NodeId> nodes, Effort& effort) {
  RankMovedNodes(state, effort);
  NodeId best;
  for (const NodeId node : nodes) {
    if (room_.Fits(state.shapes[shape].request, node) && eligibility_.Of(state, shape, effort).nodes.Contains(node)) {
      best = Better(best, node);
    }
  }
  effort.Spend(nodes.size());
  return best;
}

Refusals NodeFinder::Explain(const State& state, ShapeId shape, Effort& effort) const {
  if (state.declared_nodes == 0) return {Refusal{.rule = Rule::kNoNodes}};
  std::optional<Eligible> uncached;
  const Eligible* eligible = eligibility_.Peek(shape);
  if (eligible == nullptr) {
    eligible = &uncached.emplace(FindEligible(state, state.shapes[shape].spec->constraints, effort));
  }

  Refusals refusals;
  for (const auto& [cause, nodes] : eligible->refused) {
    refusals.push_back({.rule = cause.first, .subject = cause.second, .nodes = nodes});
  }
  std::vector<uint64_t> remaining = eligible->nodes.blocks();
  for (const Amount& need : state.shapes[shape].request) {
    Refusal lack{.rule = Rule::kNodeResource, .subject = state.resources[need.resource].name, .needed = need.value};
    NodeId nearest;
    for (size_t block = 0; block < remaining.size(); ++block) {
      const uint64_t lacking = remaining[block] & ~room_.Scan(need, block);
      remaining[block] &= ~lacking;
      lack.nodes += std::popcount(lacking);
      // Only nodes with more than the best so far need a look.
      const uint64_t nearer = nearest ? lacking & room_.Scan({need.resource, lack.available + 1}, block) : lacking;
      ForEachNode(block, nearer, [&](NodeId node) {
        if (nearest && room_.Free(need.resource, node) <= lack.available) return;
        nearest = node;
        lack.available = room_.Free(need.resource, node);
      });
    }
    effort.Spend(4 * remaining.size());
    if (!nearest) continue;
    lack.nearest_node = state.nodes[nearest].name;
    refusals.push_back(std::move(lack));
  }
  if (std::ranges::any_of(remaining, [](uint64_t fitting) { return fitting != 0; })) return {};
  return refusals;
}

}  // namespace berth
