#include "core/placement/node_finder.h"

#include <algorithm>
#include <optional>

#include "core/placement/relation_rules.h"
#include "core/placement/token_rules.h"

namespace berth {
namespace {

constexpr uint64_t kEffortPerMove = 30;
// Enough to reach a leaf of the largest index and look around.
constexpr uint32_t kLeastSteps = 64;
constexpr uint64_t kEffortPerRelations = 3;

// Adds a refusal for each of the nodes, or returns false if one passes.
bool ExplainRelations(const State& state, const Shape& shape, const std::vector<uint64_t>& nodes, Refusals& refusals,
                      Effort& effort) {
  std::map<Objection, uint32_t> counts;
  bool passes = false;
  for (size_t block = 0; block < nodes.size() && !passes; ++block) {
    ForEachNode(block, nodes[block], [&](NodeId node) {
      const std::optional<Objection> objection = CheckRelations(state, shape, node, When::kNow);
      if (objection) ++counts[*objection];
      passes |= !objection;
      effort.Spend(kEffortPerRelations);
    });
  }
  for (const auto& [objection, count] : counts) {
    refusals.push_back({.rule = objection.rule, .subject = std::string(objection.subject), .nodes = count});
  }
  return !passes;
}

std::optional<Refusal> FindReservationInTheWay(const State& state, const Shape& shape, const NodeSet& eligible,
                                               const IdSet<TaskId>& reserved, Effort& effort) {
  for (const TaskId id : reserved.ids()) {
    effort.Spend(1);
    const NodeId place = state.tasks[id].reserved_on;
    const Node& node = state.nodes[place];
    const auto is_unused = [&](const Amount& need) {
      return node.load.used[need.resource] + need.value <= FindAmount(node.capacity, need.resource)->value;
    };
    if (eligible.Contains(place) && IsLargeEnough(node, shape.request) &&
        std::ranges::all_of(shape.request, is_unused) && !CheckRelations(state, shape, place, When::kNow)) {
      return Refusal{.rule = Rule::kAskAhead, .subject = DisplayName(state, id), .nearest_node = node.name};
    }
  }
  return std::nullopt;
}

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

NodeId NodeFinder::Find(const State& state, ShapeId shape, Effort& effort, const NodeSet* within) {
  const Resources& request = state.shapes[shape].request;
  if (!std::ranges::all_of(request, [&](const Amount& need) { return room_.IsOffered(need.resource); })) return {};
  RankMovedNodes(state, effort);
  const Shape& row = state.shapes[shape];
  if (row.rows && CheckTokensAnywhere(state, row, When::kNow)) return {};
  for (const auto& [tier, nodes] : eligibility_.Of(state, shape, effort).tiers) {
    const NodeId node =
        within == nullptr ? FindInTier(state, row, nodes, effort) : FindInTier(state, row, nodes & *within, effort);
    if (node) return node;
  }
  return {};
}

void NodeFinder::ForEachWithRoom(const State& state, ShapeId shape, Effort& effort,
                                 absl::FunctionRef<void(NodeId)> visit) {
  const Resources& request = state.shapes[shape].request;
  const NodeSet& eligible = EligibleNodes(state, shape, effort);
  for (size_t block = 0; block < eligible.blocks().size(); ++block) {
    const uint64_t fitting = WithRoom(request, eligible, block);
    ForEachNode(block, fitting, visit);
    effort.Spend(request.size() + (std::popcount(fitting) * kEffortPerRelations));
  }
}

std::vector<NodeId> NodeFinder::LargeEnough(const Resources& request, const NodeSet& nodes, Effort& effort,
                                            size_t enough) const {
  std::vector<NodeId> found;
  for (size_t block = 0; block < nodes.blocks().size() && found.size() < enough; ++block) {
    uint64_t large = nodes.blocks()[block];
    for (const Amount& need : request) {
      if (large != 0) large &= room_.ScanCapacity(need, block);
    }
    ForEachNode(block, large, [&](NodeId node) { found.push_back(node); });
    effort.Spend(request.size() + std::popcount(large));
  }
  return found;
}

uint64_t NodeFinder::WithRoom(const Resources& request, const NodeSet& nodes, size_t block) const {
  uint64_t fitting = nodes.blocks()[block];
  for (const Amount& need : request) {
    if (fitting != 0) fitting &= room_.Scan(need, block);
  }
  return fitting;
}

NodeId NodeFinder::FindInTier(const State& state, const Shape& shape, const NodeSet& tier, Effort& effort) const {
  // When the best-ranked nodes will not do, walking past them soon costs more than a scan.
  const auto max_steps = static_cast<uint32_t>(kLeastSteps + (2 * tier.blocks().size()));
  const Penalty floor = LeastPenalty(state, shape, tier, packs());
  bool passed_over = false;
  const NodeIndex::Found found = index_.First(room_.LanesOf(shape.request), max_steps, [&](NodeId node) {
    if (!tier.Contains(node) || !room_.Fits(shape.request, node)) return false;
    if (!shape.rows) return true;
    effort.Spend(kEffortPerRelations);
    if (CheckRelations(state, shape, node, When::kNow)) return false;
    passed_over = PenaltyOf(state, shape, node, packs()) != floor;
    return !passed_over;
  });
  effort.Spend(found.steps);
  return found.gave_up || passed_over ? FindByScan(state, shape, tier, floor, effort) : found.node;
}

NodeId NodeFinder::FindByScan(const State& state, const Shape& shape, const NodeSet& tier, Penalty floor,
                              Effort& effort) const {
  Best best{.floor = floor};
  for (size_t block = 0; block < tier.blocks().size(); ++block) {
    const uint64_t fitting = WithRoom(shape.request, tier, block);
    ForEachNode(block, fitting, [&](NodeId node) { Consider(state, shape, node, {}, best); });
    effort.Spend(shape.request.size() + (std::popcount(fitting) * (shape.rows ? kEffortPerRelations : 1)));
  }
  return best.node;
}

void NodeFinder::Consider(const State& state, const Shape& shape, NodeId node, Tier tier, Best& best) const {
  const auto loses = [&](const std::pair<Tier, Penalty>& standing) {
    return best.node && (standing == best.standing ? !index_.Before(node, best.node) : standing > best.standing);
  };
  std::pair standing(tier, best.floor);
  if (loses(standing)) return;
  if (shape.rows) {
    standing.second = PenaltyOf(state, shape, node, packs());
    if (loses(standing) || CheckRelations(state, shape, node, When::kNow)) return;
  }
  best = {node, standing, best.floor};
}

NodeId NodeFinder::FindAmong(const State& state, ShapeId shape, absl::Span<const NodeId> nodes, Effort& effort) {
  RankMovedNodes(state, effort);
  const Shape& row = state.shapes[shape];
  Best best;
  for (const NodeId node : nodes) {
    if (room_.Fits(row.request, node) && eligibility_.Of(state, shape, effort).nodes.Contains(node)) {
      Consider(state, row, node, TierOf(row.spec->constraints, state.nodes[node].spec), best);
    }
  }
  effort.Spend(nodes.size());
  return best.node;
}

bool NodeFinder::FitsAmong(const State& state, ShapeId shape, absl::Span<const NodeId> nodes, Effort& effort) {
  const Shape& row = state.shapes[shape];
  effort.Spend(nodes.size());
  return std::ranges::any_of(nodes, [&](NodeId node) {
    return room_.Fits(row.request, node) && EligibleNodes(state, shape, effort).Contains(node) &&
           !(row.rows && CheckRelations(state, row, node, When::kNow));
  });
}

Refusals NodeFinder::Explain(const State& state, ShapeId shape, Effort& effort) const {
  const Shape& row = state.shapes[shape];
  if (const auto objection = row.rows ? CheckTokensAnywhere(state, row, When::kNow) : std::nullopt) {
    return {Refusal{objection->rule, std::string(objection->subject)}};
  }
  if (state.declared_nodes == 0) return {Refusal{.rule = Rule::kNoNodes}};
  std::optional<Eligible> uncached;
  const Eligible* eligible = eligibility_.Peek(state, shape);
  if (eligible == nullptr) {
    eligible = &uncached.emplace(FindEligible(state, row.spec->constraints, effort));
  }

  Refusals refusals;
  for (const auto& [cause, nodes] : eligible->refused) {
    refusals.push_back({.rule = cause.first, .subject = cause.second, .nodes = nodes});
  }
  std::vector<uint64_t> remaining = eligible->nodes.blocks();
  ExplainRoom(state, row.request, remaining, refusals, effort);
  if (!ExplainRelations(state, row, remaining, refusals, effort)) return {};
  if (!eligible->nodes.empty() && LargeEnough(row.request, eligible->nodes, effort, 1).empty())
    refusals.push_back({Rule::kNeverFits});
  std::optional<Refusal> ahead = FindReservationInTheWay(state, row, eligible->nodes, state.reserved, effort);
  if (!ahead) ahead = FindReservationInTheWay(state, row, eligible->nodes, state.seats, effort);
  if (ahead) refusals.push_back(*std::move(ahead));
  return refusals;
}

void NodeFinder::ExplainRoom(const State& state, const Resources& request, std::vector<uint64_t>& remaining,
                             Refusals& refusals, Effort& effort) const {
  for (const Amount& need : request) {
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
}

}  // namespace berth
