#include "core/placement/node_order.h"

namespace berth {

NodeRank RankOf(const State& state, const NodeOrder& order, NodeId id) {
  const Node& node = state.nodes[id];
  double load = 0;
  double total_weight = 0;
  for (const Amount& capacity : node.capacity) {
    for (const auto& [name, weight] : order.weights) {
      if (name != state.resources[capacity.resource].name) continue;
      load += weight * Ratio(node.load.used[capacity.resource], capacity.value);
      total_weight += weight;
    }
  }
  if (total_weight > 0) load /= total_weight;
  const auto tasks = static_cast<int64_t>(state.node_tasks.Of(id).size());
  return order.policy == NodeOrder::Policy::kSpread ? NodeRank{load, tasks} : NodeRank{-load, -tasks};
}

}  // namespace berth
