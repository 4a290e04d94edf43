#include "core/census/shapes.h"

#include <algorithm>

#include "core/census/selections.h"
#include "core/census/tallies.h"
#include "core/census/tokens.h"
#include "core/census/topologies.h"
#include "core/model/shared_rows.h"

namespace berth {
namespace {

using Kind = Tally::Kind;

constexpr size_t kKeptWithoutTasks = 256;

void Hold(State& state, TallyId id) {
  Tally& guard = state.census.tallies[id];
  if (guard.holders++ > 0) return;
  state.census.selections[guard.selection].guards.push_back(id);
  for (const IdentityId identity : IdentitiesIn(state, guard.selection)) state.census.newly_guarded.Insert(identity);
}

RelationRows AcquireRows(State& state, const ShapeSpec& spec, absl::string_view scope) {
  const Relations& relations = spec.relations;
  const auto tally = [&](Kind kind, const AffinityTerm& term, RegionId region = {}) {
    return AcquireTally(state, kind, AcquireSelection(state, {term.tasks}, scope), term.topology_key, region);
  };
  const auto spread_tally = [&](const Spread& spread, const std::vector<std::string>& keys) {
    return tally(Kind::kSpread, spread.term, AcquireRegion(state, spread, spec.constraints, keys));
  };
  RelationRows rows;

  std::vector<TaskSelector> all_terms;
  for (const AffinityTerm& term : relations.affinity) all_terms.push_back(term.tasks);
  if (!all_terms.empty()) {
    const SelectionId selection = AcquireSelection(state, all_terms, scope);
    state.census.selections[selection].users += all_terms.size() - 1;
    for (const AffinityTerm& term : relations.affinity) {
      rows.affinity.push_back(AcquireTally(state, Kind::kAffinity, selection, term.topology_key));
    }
  }
  for (const AffinityTerm& term : relations.anti_affinity) {
    rows.anti_affinity.push_back(tally(Kind::kAntiAffinity, term));
    Hold(state, rows.guards.emplace_back(tally(Kind::kGuard, term)));
  }
  std::vector<std::string> all_keys;
  for (const Spread& spread : relations.spread) all_keys.push_back(spread.term.topology_key);
  for (const Spread& spread : relations.spread) {
    rows.spread.push_back(spread_tally(spread, all_keys));
    const SelectionId selection = AcquireSelection(state, {spread.term.tasks}, scope);
    Hold(state, rows.guards.emplace_back(
                    AcquireTally(state, Kind::kSpreadGuard, selection, spread.term.topology_key, {}, spread.max_skew)));
  }

  for (const auto& [weight, term] : relations.preferred_neighbours) {
    rows.preferred_neighbours.push_back(weight > 0 ? tally(Kind::kAffinity, term)
                                                   : spread_tally({.term = term, .ignores_node_selection = true}, {}));
  }
  for (const Spread& spread : relations.preferred_spread) rows.preferred_spread.push_back(spread_tally(spread, {}));
  for (const TokenSpec& token : relations.tokens) rows.tokens.push_back(AcquireToken(state.census, token));
  return rows;
}

void ReleaseRows(State& state, const RelationRows& rows) {
  for (const TallyId id : rows.guards) {
    Tally& guard = state.census.tallies[id];
    if (--guard.holders == 0) std::erase(state.census.selections[guard.selection].guards, id);
  }
  for (const auto* tallies : {&rows.affinity, &rows.anti_affinity, &rows.guards, &rows.spread,
                              &rows.preferred_neighbours, &rows.preferred_spread}) {
    for (const TallyId id : *tallies) Release(state, id);
  }
  for (const TokenId id : rows.tokens) Release(state.census, id);
}

void KeepAWhile(State& state, ShapeId id) {
  std::deque<ShapeId>& newest = state.census.newest_shapes;
  ++state.shapes[id].users;
  newest.push_back(id);
  if (newest.size() <= kKeptWithoutTasks) return;
  Release(state, newest.front());
  newest.pop_front();
}

// Fills in only what tells the variant from its base.
Shape DescribeVariant(const State& state, const Shape& base, const Identity& identity) {
  const Census& census = state.census;
  Shape variant;
  for (const SelectionId id : identity.selections) {
    const std::vector<TallyId>& guards = census.selections[id].guards;
    variant.guards.insert(variant.guards.end(), guards.begin(), guards.end());
  }
  std::ranges::sort(variant.guards, {}, [&](TallyId id) {
    return std::tuple(census.tallies[id].kind, std::string_view(census.KeyOf(census.tallies[id])), id);
  });
  if (!base.rows) return variant;
  // An ask that is spread alike counts the reservations itself.
  std::erase_if(variant.guards, [&](TallyId id) {
    return census.tallies[id].kind == Kind::kSpreadGuard && std::ranges::count(base.rows->guards, id) > 0;
  });
  for (const auto* tallies : {&base.rows->affinity, &base.rows->spread, &base.rows->preferred_spread}) {
    for (const TallyId id : *tallies) {
      const SelectionId selection = census.tallies[id].selection;
      if (std::ranges::binary_search(identity.selections, selection)) variant.own_selections.push_back(selection);
    }
  }
  return variant;
}

std::string KeyOf(ShapeId base, const Shape& variant) {
  std::string key;
  // A spec's key begins with a length that is never zero.
  AppendNumberToKey(0, key);
  AppendNumberToKey(base.index, key);
  AppendNumberToKey(variant.guards.size(), key);
  for (const TallyId id : variant.guards) AppendNumberToKey(id.index, key);
  for (const SelectionId id : variant.own_selections) AppendNumberToKey(id.index, key);
  return key;
}

}  // namespace

ShapeId AcquireShape(State& state, const std::shared_ptr<const ShapeSpec>& spec, absl::string_view scope) {
  const bool selects = spec->relations.SelectsTasks();
  std::string scoped_key;
  if (selects) AppendToKey(scope, scoped_key = spec->key);
  const auto [id, added] = state.shapes.FindOrAdd(selects ? scoped_key : spec->key);
  Shape& shape = state.shapes[id];
  ++shape.users;
  if (!added) return id;
  shape.spec = spec;
  shape.request = AcquireResources(state, spec->request);
  if (selects || !spec->relations.tokens.empty()) {
    shape.rows = std::make_shared<const RelationRows>(AcquireRows(state, *spec, scope));
  }
  if (selects) KeepAWhile(state, id);
  return id;
}

ShapeId AcquireVariant(State& state, const Task& task) {
  Shape& base = state.shapes[task.shape];
  const Identity& identity = state.identities[task.identity];
  ShapeId id = task.shape;
  if (!identity.selections.empty()) {
    Shape described = DescribeVariant(state, base, identity);
    if (!described.guards.empty() || !described.own_selections.empty()) {
      id = state.shapes.FindOrAdd(KeyOf(task.shape, described)).first;
    }
    if (Shape& variant = state.shapes[id]; !variant.spec) {
      variant.spec = base.spec;
      variant.request = base.request;
      variant.rows = base.rows ? base.rows : std::make_shared<const RelationRows>();
      variant.base = task.shape;
      variant.own_selections = std::move(described.own_selections);
      variant.guards = std::move(described.guards);
      ++base.users;
      for (const TallyId guard : variant.guards) ++state.census.tallies[guard].users;
    }
  }
  ++state.shapes[id].users;
  return id;
}

void Release(State& state, ShapeId id) {
  Shape& shape = state.shapes[id];
  if (--shape.users > 0) return;
  if (shape.base) {
    for (const TallyId guard : shape.guards) Release(state, guard);
    Release(state, shape.base);
  } else {
    if (shape.rows) ReleaseRows(state, *shape.rows);
    Release(state, shape.request);
  }
  state.shapes.Remove(id);
}

void ReleaseNewestShapes(State& state) {
  for (const ShapeId id : std::exchange(state.census.newest_shapes, {})) Release(state, id);
}

}  // namespace berth
