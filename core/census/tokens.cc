#include "core/census/tokens.h"

namespace berth {
namespace {

std::string KeyOf(const TokenSpec& spec) {
  std::string key = spec.is_port ? "P" : "T";
  AppendToKey(spec.pool, key);
  return key + spec.name;
}

// What a token with these holders adds to its pool.
Presence InPool(Presence holders, int sign) {
  const bool taken = holders.Taken(When::kNow) > 0;
  return {.present = taken ? sign : 0, .leaving = taken && holders.Taken(When::kEventually) == 0 ? sign : 0};
}

void Count(Census& census, TokenId id, TokenSpec::Use use, NodeId node, Presence change) {
  Token& token = census.tokens[id];
  Token::Holders& holders = token.nodes[node];
  const Presence before = holders.all;
  holders.all += change;
  token.total += change;
  if (use != TokenSpec::Use::kShared) holders.exclusive += change;
  if (use == TokenSpec::Use::kExclusive) token.exclusive_total += change;
  if (token.pool) {
    auto& nodes = census.pools[token.pool].nodes;
    Presence& held = nodes[node];
    held += InPool(before, -1);
    held += InPool(holders.all, 1);
    if (held == Presence{}) nodes.erase(node);
  }
  if (holders.all == Presence{}) token.nodes.erase(node);
}

}  // namespace

TokenId AcquireToken(Census& census, const TokenSpec& spec) {
  const TokenId id = census.tokens.FindOrAdd(KeyOf(spec)).first;
  Token& token = census.tokens[id];
  if (token.users++ == 0 && !spec.pool.empty()) {
    token.pool = census.pools.FindOrAdd(spec.pool).first;
    ++census.pools[token.pool].users;
  }
  return id;
}

void Release(Census& census, TokenId id) {
  Token& token = census.tokens[id];
  if (--token.users > 0) return;
  if (token.pool && --census.pools[token.pool].users == 0) census.pools.Remove(token.pool);
  census.tokens.Remove(id);
}

TokenId FindToken(const Census& census, const TokenSpec& spec) { return census.tokens.Find(KeyOf(spec)); }

void CountTokens(Census& census, const Shape& shape, NodeId node, Presence change) {
  const std::vector<TokenSpec>& specs = shape.spec->relations.tokens;
  for (size_t i = 0; i < specs.size(); ++i) Count(census, shape.rows->tokens[i], specs[i].use, node, change);
}

void CountOwnTokens(Census& census, NodeId node, const NodeSpec& spec, int sign) {
  for (const TokenSpec& token : spec.tokens) {
    const TokenId id = sign > 0 ? AcquireToken(census, token) : FindToken(census, token);
    Count(census, id, TokenSpec::Use::kShared, node, {.present = sign});
    if (sign < 0) Release(census, id);
  }
}

}  // namespace berth
