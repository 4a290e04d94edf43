#include "core/moves/forms.h"

#include <algorithm>

#include "core/census/shapes.h"
#include "core/placement/affinity.h"
#include "core/placement/relation_rules.h"
#include "core/placement/spread.h"
#include "core/placement/token_rules.h"

namespace berth {
namespace {

constexpr uint64_t kEffortPerCheck = 20;

std::optional<Objection> CheckTokens(const State& state, const Shape& variant, NodeId node) {
  if (!variant.rows) return std::nullopt;
  if (const auto objection = CheckTokensAnywhere(state, variant, When::kNow)) return objection;
  if (const auto objection = CheckTokensOnNode(state, variant, node, When::kNow)) return objection;
  return CheckTokenLimits(state, variant, node, When::kNow);
}

std::optional<Refusal> OfOneNode(const std::optional<Objection>& objection) {
  if (!objection) return std::nullopt;
  return Refusal{.rule = objection->rule, .subject = std::string(objection->subject), .nodes = 1};
}

std::optional<Refusal> CheckRoom(const State& state, const Shape& variant, NodeId id) {
  const Node& node = state.nodes[id];
  for (const Amount& need : variant.request) {
    if (!Lacks(node, need, When::kNow)) continue;
    const Amount* capacity = FindAmount(node.capacity, need.resource);
    return Refusal{Rule::kNodeResource,
                   state.resources[need.resource].name,
                   need.value,
                   capacity == nullptr ? 0 : Clamp(RoomOn(node, *capacity, When::kNow)),
                   1,
                   node.name};
  }
  return std::nullopt;
}

}  // namespace

Forms::~Forms() {
  for (const Place& place : places_) {
    scene_.finder.Forget(place.variant);
    Release(scene_.state, place.variant);
  }
}

Place Forms::Add(ShapeId shape, IdentityId identity) {
  scene_.effort.Spend(kEffortPerCheck);
  const ShapeId variant = AcquireVariant(scene_.state, {.identity = identity, .shape = shape});
  return places_.emplace_back(Place{.shape = shape, .variant = variant, .identity = identity});
}

NodeId FindDeclared(const State& state, const std::string& node) {
  const NodeId id = state.nodes.Find(node);
  return id && state.nodes[id].declared ? id : NodeId{};
}

std::optional<Objection> CheckRivals(const State& state, const Shape& variant, NodeId node) {
  if (!variant.rows) return std::nullopt;
  if (const auto objection = CheckTokens(state, variant, node)) return objection;
  if (const auto objection = CheckAntiAffinity(state, variant, node, When::kNow)) return objection;
  return CheckGuards(state, variant, node, When::kNow);
}

std::optional<Objection> CheckCompany(const State& state, const Shape& variant, NodeId node) {
  if (!variant.rows) return std::nullopt;
  if (const auto objection = CheckSpread(state, variant, node, When::kNow)) return objection;
  return CheckAffinity(state, variant, node, When::kNow);
}

bool NeedsCompany(const Shape& variant) {
  return variant.rows && (!variant.rows->affinity.empty() || !variant.rows->spread.empty());
}

std::optional<Refusal> CheckNode(const Scene& scene, ShapeId variant, NodeId node) {
  const State& state = scene.state;
  const Shape& shape = state.shapes[variant];
  scene.effort.Spend(kEffortPerCheck);
  if (!node) return Refusal{.rule = Rule::kNoNodes};
  if (std::optional<Refusal> refusal = CheckFixedRules(shape.spec->constraints, state.nodes[node].spec)) {
    refusal->nodes = 1;
    return refusal;
  }
  if (std::optional<Refusal> refusal = CheckRoom(state, shape, node)) return refusal;
  return OfOneNode(CheckRelations(state, shape, node, When::kNow));
}

std::optional<Refusal> CheckCopy(const Scene& scene, ShapeId variant, NodeId node, TaskId source, bool overlaps) {
  if (node && source && overlaps) {
    const Shape& shape = scene.state.shapes[variant];
    if (std::optional<Refusal> refusal = CheckRoom(scene.state, shape, node)) return refusal;
    if (std::optional<Refusal> refusal = OfOneNode(CheckTokens(scene.state, shape, node))) return refusal;
  }
  Lift lift(scene);
  lift.Add(source);
  return CheckNode(scene, variant, node);
}

NodeId FindElsewhere(const Scene& scene, ShapeId variant, TaskId source, bool overlaps) {
  NodeSet nodes = scene.finder.EligibleNodes(scene.state, variant, scene.effort);
  nodes.Erase(scene.state.tasks[source].node);
  NodeId node;
  {
    Lift lift(scene);
    lift.Add(source);
    node = scene.finder.Find(scene.state, variant, scene.effort, &nodes);
  }
  return node && !CheckCopy(scene, variant, node, source, overlaps) ? node : NodeId{};
}

std::vector<bool> FitTogether(const Scene& scene, const std::vector<Arrival>& arrivals,
                              std::optional<Refusal>& first_refusal) {
  Rehearsal rehearsal(scene, {});
  std::vector<bool> fits(arrivals.size());
  for (size_t before = SIZE_MAX; before != rehearsal.size();) {
    before = rehearsal.size();
    first_refusal.reset();
    for (size_t i = 0; i < arrivals.size(); ++i) {
      if (fits[i]) continue;
      std::optional<Refusal> refusal = CheckNode(scene, arrivals[i].place.variant, arrivals[i].node);
      fits[i] = !refusal;
      if (fits[i]) rehearsal.Put(arrivals[i].place, arrivals[i].node);
      if (!first_refusal) first_refusal = std::move(refusal);
    }
  }
  return fits;
}

}  // namespace berth
