#include "core/gang/outlook.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "core/gang/domains.h"

namespace berth {
namespace {

constexpr uint64_t kEffortPerLook = 6;

enum class Order : uint8_t { kAny, kLeastUsed };

class VacatedCluster {
 public:
  VacatedCluster(const Scene& scene, const Lineup& lineup, Staying staying)
      : scene_(scene), lineup_(lineup), staying_(staying) {}

  // Gives a node to each place of the layout that has none. Returns whether it could.
  bool Complete(Layout& layout, const NodeSet* within, Order order) {
    for (size_t i = 0; i < layout.nodes.size(); ++i) {
      if (layout.nodes[i] && !Take(lineup_.places()[i], layout.nodes[i])) layout.nodes[i] = {};
    }
    for (const Kind& kind : lineup_.kinds()) {
      const std::vector<NodeId> nodes = NodesFor(kind, within, order);
      auto node = nodes.begin();
      for (const uint32_t index : kind.places) {
        if (layout.nodes[index]) continue;
        while (node != nodes.end() && !Take(lineup_.places()[index], *node)) ++node;
        if (node == nodes.end()) return false;
        layout.nodes[index] = *node;
      }
    }
    layout.fitting = layout.nodes.size();
    return true;
  }

  // Returns whether the node has room for it, beside those taken so far.
  bool Take(const Place& place, NodeId id) {
    scene_.effort.Spend(kEffortPerLook);
    const Node& node = scene_.state.nodes[id];
    const Resources& request = scene_.state.shapes[place.shape].request;
    const auto taken = taken_.find(id);
    for (const Amount& need : request) {
      const Amount* capacity = FindAmount(node.capacity, need.resource);
      const Sum others = (staying_ == Staying::kForeign ? node.foreign[need.resource] : 0) +
                         (taken == taken_.end() ? 0 : taken->second[need.resource]);
      if (capacity == nullptr || capacity->value - others < need.value) return false;
    }
    const auto things = ExclusiveTo(place, id);
    if (std::ranges::any_of(things, [&](const auto& thing) { return exclusive_.contains(thing); })) return false;
    exclusive_.insert(things.begin(), things.end());
    taken_[id].Add(request);
    return true;
  }

 private:
  [[nodiscard]] std::vector<NodeId> NodesFor(const Kind& kind, const NodeSet* within, Order order) const {
    const State& state = scene_.state;
    const NodeSet& eligible = scene_.finder.EligibleNodes(state, kind.variant, scene_.effort);
    std::vector<NodeId> nodes = scene_.finder.LargeEnough(
        state.shapes[kind.variant].request, within == nullptr ? eligible : eligible & *within, scene_.effort);
    if (order == Order::kAny) return nodes;
    scene_.effort.Spend(kEffortPerLook * nodes.size());
    const NodeOrder spread{.weights = scene_.finder.order().weights};
    Column<NodeId, NodeRank> ranks;
    for (const NodeId node : nodes) ranks[node] = RankOf(state, spread, node);
    std::ranges::sort(nodes, {}, [&](NodeId node) { return std::tie(ranks[node], state.nodes[node].name); });
    return nodes;
  }

  // What two members that repel each other cannot share.
  [[nodiscard]] std::vector<std::tuple<bool, uint32_t, uint32_t>> ExclusiveTo(const Place& place, NodeId node) const {
    const State& state = scene_.state;
    const Shape& shape = state.shapes[place.shape];
    std::vector<std::tuple<bool, uint32_t, uint32_t>> things;
    if (!shape.rows) return things;
    for (const TallyId id : shape.rows->anti_affinity) {
      const Tally& tally = state.census.tallies[id];
      const DomainId domain = state.census.DomainOf(tally, node);
      if (domain && std::ranges::binary_search(state.identities[place.identity].selections, tally.selection)) {
        things.emplace_back(false, id.index, domain.index);
      }
    }
    for (size_t i = 0; i < shape.rows->tokens.size(); ++i) {
      const TokenSpec::Use use = shape.spec->relations.tokens[i].use;
      if (use == TokenSpec::Use::kShared) continue;
      things.emplace_back(true, shape.rows->tokens[i].index, use == TokenSpec::Use::kExclusive ? 0 : node.index);
    }
    return things;
  }

  const Scene& scene_;
  const Lineup& lineup_;
  Staying staying_;
  absl::flat_hash_map<NodeId, Totals> taken_;
  absl::flat_hash_set<std::tuple<bool, uint32_t, uint32_t>> exclusive_;
};

std::optional<Layout> Search(const Scene& scene, const Lineup& lineup, Staying staying, const Layout* partial,
                             Order order) {
  const auto search_within = [&](const Domain* domain) -> std::optional<Layout> {
    const NodeSet* within = domain == nullptr ? nullptr : &domain->nodes;
    Layout fresh{.nodes = std::vector<NodeId>(lineup.places().size())};
    if (domain != nullptr) fresh.domain = domain->name;
    if (partial != nullptr && partial->domain == fresh.domain) {
      if (Layout layout = *partial; VacatedCluster(scene, lineup, staying).Complete(layout, within, order))
        return layout;
    }
    return VacatedCluster(scene, lineup, staying).Complete(fresh, within, order) ? std::optional(fresh) : std::nullopt;
  };
  const DomainSpec& spec = lineup.gang().spec.domain;
  if (spec.keys.empty() || spec.preferred) return search_within(nullptr);
  const std::vector<Domain> domains = FindDomains(scene, spec, lineup);
  for (const Domain& domain : std::views::reverse(domains)) {
    if (std::optional<Layout> layout = search_within(&domain)) return layout;
  }
  return std::nullopt;
}

}  // namespace

bool FitsOnceVacated(const Scene& scene, const Lineup& lineup, Staying staying) {
  return Search(scene, lineup, staying, nullptr, Order::kAny).has_value();
}

bool IsVacated(const Scene& scene, const Lineup& lineup) {
  const State& state = scene.state;
  const auto is_ours = [&](TaskId task) { return static_cast<bool>(state.tasks[task].application); };
  const auto is_in_use = [&](NodeId node) {
    return !state.nodes[node].load.reserved.empty() || std::ranges::any_of(state.node_tasks.Of(node), is_ours);
  };
  return std::ranges::none_of(lineup.kinds(), [&](const Kind& kind) {
    const NodeSet& eligible = scene.finder.EligibleNodes(state, kind.variant, scene.effort);
    return std::ranges::any_of(scene.finder.LargeEnough(state.shapes[kind.variant].request, eligible, scene.effort),
                               is_in_use);
  });
}

bool AreWorthAwaiting(const Scene& scene, const Lineup& lineup, const std::vector<NodeId>& nodes) {
  if (nodes.size() != lineup.places().size()) return false;
  VacatedCluster cluster(scene, lineup, Staying::kForeign);
  for (size_t i = 0; i < nodes.size(); ++i) {
    const Place& place = lineup.places()[i];
    if (!scene.finder.EligibleNodes(scene.state, place.variant, scene.effort).Contains(nodes[i]) ||
        !cluster.Take(place, nodes[i]))
      return false;
  }
  return true;
}

std::optional<Layout> ChooseNodesToAwait(const Scene& scene, const Lineup& lineup, const Layout& partial) {
  std::optional<Layout> layout = Search(scene, lineup, Staying::kForeign, &partial, Order::kLeastUsed);
  return layout ? layout : Search(scene, lineup, Staying::kForeign, nullptr, Order::kAny);
}

}  // namespace berth
