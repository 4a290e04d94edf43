#include "core/placement/relation_rules.h"

#include <algorithm>

#include "core/placement/affinity.h"
#include "core/placement/spread.h"
#include "core/placement/token_rules.h"

namespace berth {

std::optional<Objection> CheckRelations(const State& state, const Shape& shape, NodeId node, When when) {
  if (!shape.rows) return std::nullopt;
  if (!shape.rows->tokens.empty()) {
    if (const auto objection = CheckTokensAnywhere(state, shape, when)) return objection;
    if (const auto objection = CheckTokensOnNode(state, shape, node, when)) return objection;
    if (const auto objection = CheckTokenLimits(state, shape, node, when)) return objection;
  }
  for (const auto check : {CheckSpread, CheckAffinity, CheckAntiAffinity, CheckGuards}) {
    if (const auto objection = check(state, shape, node, when)) return objection;
  }
  return std::nullopt;
}

bool HasHardRelations(const Shape& shape) {
  const RelationRows* rows = shape.rows.get();
  return rows != nullptr && (!rows->affinity.empty() || !rows->anti_affinity.empty() || !rows->spread.empty() ||
                             !rows->tokens.empty() || !shape.guards.empty());
}

bool MayBeInTheWay(const State& state, const Shape& shape, const Task& task) {
  const Census& census = state.census;
  const auto counts_it = [&](TallyId id) {
    return std::ranges::binary_search(state.identities[task.identity].selections, census.tallies[id].selection);
  };
  if (std::ranges::any_of(shape.rows->anti_affinity, counts_it) || std::ranges::any_of(shape.rows->spread, counts_it))
    return true;
  const RelationRows* its = state.shapes[task.shape].rows.get();
  if (its == nullptr) return false;
  const auto compete = [&](TokenId left, TokenId right) {
    return left == right || (census.tokens[left].pool && census.tokens[left].pool == census.tokens[right].pool);
  };
  return std::ranges::find_first_of(its->guards, shape.guards) != its->guards.end() ||
         std::ranges::find_first_of(its->tokens, shape.rows->tokens, compete) != its->tokens.end();
}

}  // namespace berth
