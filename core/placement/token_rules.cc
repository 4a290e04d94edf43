#include "core/placement/token_rules.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace berth {

std::optional<Objection> CheckTokensAnywhere(const State& state, const Shape& shape, When when) {
  const std::vector<TokenSpec>& specs = shape.spec->relations.tokens;
  for (size_t i = 0; i < specs.size(); ++i) {
    const Token& token = state.census.tokens[shape.rows->tokens[i]];
    const Presence rivals = specs[i].use == TokenSpec::Use::kExclusive ? token.total : token.exclusive_total;
    if (rivals.Taken(when) > 0) return Objection{Rule::kTokenInUse, specs[i].name};
  }
  return std::nullopt;
}

std::optional<Objection> CheckTokensOnNode(const State& state, const Shape& shape, NodeId node, When when) {
  const std::vector<TokenSpec>& specs = shape.spec->relations.tokens;
  for (size_t i = 0; i < specs.size(); ++i) {
    const Token::Holders holders = ValueAt(state.census.tokens[shape.rows->tokens[i]].nodes, node);
    const Presence rivals = specs[i].use == TokenSpec::Use::kShared ? holders.exclusive : holders.all;
    if (rivals.Taken(when) > 0)
      return Objection{specs[i].is_port ? Rule::kPortInUse : Rule::kTokenInUse, specs[i].name};
  }
  return std::nullopt;
}

std::optional<Objection> CheckTokenLimits(const State& state, const Shape& shape, NodeId node, When when) {
  const Census& census = state.census;
  PoolId last_pool;
  int64_t added = 0;
  for (const TokenId id : shape.rows->tokens) {
    const Token& token = census.tokens[id];
    if (!token.pool || ValueAt(token.nodes, node).all.Staying(when) > 0) continue;
    added = std::exchange(last_pool, token.pool) == token.pool ? added + 1 : 1;
    if (TokensBeyondLimit(state, token.pool, node, when) + added > 0) {
      return Objection{Rule::kTokenLimit, census.pools[token.pool].name};
    }
  }
  return std::nullopt;
}

int64_t TokensBeyondLimit(const State& state, PoolId id, NodeId node, When when) {
  const Pool& pool = state.census.pools[id];
  const NamedAmounts& limits = state.nodes[node].spec.token_limits;
  const auto limit = std::ranges::find(limits, pool.name, &NamedAmounts::value_type::first);
  if (limit == limits.end()) return std::numeric_limits<int64_t>::min();
  return ValueAt(pool.nodes, node).Staying(when) - limit->second;
}

bool EasesTokenLimit(const State& state, TokenId id, NodeId node) {
  const Token& token = state.census.tokens[id];
  if (!token.pool) return false;
  const Presence holders = ValueAt(token.nodes, node).all;
  // Otherwise it fills the very place in the pool that they no longer need.
  return holders.present == 1 && (holders.reserved > 0 || TokensBeyondLimit(state, token.pool, node, When::kNow) > 0);
}

}  // namespace berth
