// The rules whose answer for a node depends on other tasks. proto/berth/v1/model.proto says what each field means.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/model/constraints.h"

namespace berth {

struct TaskSelector {
  std::optional<std::vector<Requirement>> labels;  // Absent matches nothing.
  std::vector<std::string> scopes;                 // Sorted.
  std::optional<std::vector<Requirement>> scope_labels;
};

struct AffinityTerm {
  TaskSelector tasks;
  std::string topology_key;
};

struct Spread {
  AffinityTerm term;  // Names no scope.
  uint32_t max_skew = 1;
  uint32_t min_domains = 0;
  bool ignores_node_selection = false;
  bool honours_taints = false;
  bool by_default = false;
};

struct PreferredNeighbours {
  int32_t weight = 0;
  AffinityTerm term;
};

struct TokenSpec {
  enum class Use : uint8_t { kShared, kExclusiveOnNode, kExclusive };
  bool is_port = false;
  std::string pool;
  std::string name;
  Use use = Use::kShared;
  friend bool operator==(const TokenSpec&, const TokenSpec&) = default;
};

// Adds the tokens that conflict exactly as ports do. An empty address is every address.
void AddPort(uint32_t number, const std::string& protocol, const std::string& address, std::vector<TokenSpec>& tokens);
// Puts ports first and each pool's tokens together. Of a token that is listed twice, the stricter use stays.
void SortTokens(std::vector<TokenSpec>& tokens);

struct Relations {
  std::vector<AffinityTerm> affinity;
  std::vector<AffinityTerm> anti_affinity;
  std::vector<Spread> spread;
  std::vector<TokenSpec> tokens;
  std::vector<PreferredNeighbours> preferred_neighbours;
  std::vector<Spread> preferred_spread;

  [[nodiscard]] bool HasPreferences() const { return !preferred_neighbours.empty() || !preferred_spread.empty(); }
  [[nodiscard]] bool SelectsTasks() const {
    return !affinity.empty() || !anti_affinity.empty() || !spread.empty() || HasPreferences();
  }
};

// Equal for those that are written alike, and for no others.
std::string KeyOf(const Relations& relations);
void AppendToKey(const TaskSelector& selector, std::string& key);

}  // namespace berth
