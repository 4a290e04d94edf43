#include "core/model/relations.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/str_cat.h"

namespace berth {
namespace {

void AppendTerm(char letter, const AffinityTerm& term, std::string& key) {
  key += letter;
  AppendToKey(term.topology_key, key);
  AppendToKey(term.tasks, key);
}

void AppendSpread(char letter, const Spread& spread, std::string& key) {
  AppendTerm(letter, spread.term, key);
  AppendNumberToKey(spread.max_skew, key);
  AppendNumberToKey(spread.min_domains, key);
  for (const bool flag : {spread.ignores_node_selection, spread.honours_taints, spread.by_default}) {
    key += flag ? '1' : '0';
  }
}

}  // namespace

void AddPort(uint32_t number, const std::string& protocol, const std::string& address, std::vector<TokenSpec>& tokens) {
  using enum TokenSpec::Use;
  const std::string port = absl::StrCat(number, "/", protocol);
  tokens.push_back({.is_port = true, .name = port, .use = address.empty() ? kExclusiveOnNode : kShared});
  if (address.empty()) return;
  tokens.push_back({.is_port = true, .name = absl::StrCat(address, ":", port), .use = kExclusiveOnNode});
}

void SortTokens(std::vector<TokenSpec>& tokens) {
  std::ranges::sort(tokens, [](const TokenSpec& left, const TokenSpec& right) {
    return std::tie(right.is_port, left.pool, left.name, right.use) <
           std::tie(left.is_port, right.pool, right.name, left.use);
  });
  const auto identity = [](const TokenSpec& token) { return std::tie(token.is_port, token.pool, token.name); };
  tokens.erase(std::ranges::unique(tokens, {}, identity).begin(), tokens.end());
}

void AppendToKey(const TaskSelector& selector, std::string& key) {
  if (selector.labels) {
    key += 'L';
    AppendToKey('l', *selector.labels, key);
  }
  for (const std::string& scope : selector.scopes) {
    key += 's';
    AppendToKey(scope, key);
  }
  if (selector.scope_labels) {
    key += 'N';
    AppendToKey('n', *selector.scope_labels, key);
  }
  key += '.';
}

std::string KeyOf(const Relations& relations) {
  std::string key;
  for (const AffinityTerm& term : relations.affinity) AppendTerm('a', term, key);
  for (const AffinityTerm& term : relations.anti_affinity) AppendTerm('x', term, key);
  for (const Spread& spread : relations.spread) AppendSpread('S', spread, key);
  for (const Spread& spread : relations.preferred_spread) AppendSpread('s', spread, key);
  for (const PreferredNeighbours& preferred : relations.preferred_neighbours) {
    AppendTerm('p', preferred.term, key);
    AppendNumberToKey(preferred.weight, key);
  }
  for (const TokenSpec& token : relations.tokens) {
    key += token.is_port ? 'P' : 'T';
    key += static_cast<char>(token.use);
    AppendToKey(token.pool, key);
    AppendToKey(token.name, key);
  }
  return key;
}

}  // namespace berth
