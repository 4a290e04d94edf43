#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// Placement rules as plain values. Each means what its namesake in berth/v1/model.proto does.
namespace berth::k8shim {

// Sorted by key.
using Labels = std::vector<std::pair<std::string, std::string>>;

enum class Effect : uint8_t { kAny, kNoSchedule, kNoExecute, kPreferNoSchedule };

struct Taint {
  std::string key;
  std::string value;
  Effect effect = Effect::kNoSchedule;

  friend bool operator==(const Taint&, const Taint&) = default;
};

struct Toleration {
  std::string key;  // Empty matches every key.
  std::string value;
  bool any_value = false;
  Effect effect = Effect::kAny;

  friend bool operator==(const Toleration&, const Toleration&) = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Toleration& it) {
    return Hash::combine(std::move(hash), it.key, it.value, it.any_value, it.effect);
  }
};

struct Requirement {
  enum class Operator : uint8_t { kIn, kNotIn, kExists, kDoesNotExist, kGreaterThan, kLessThan };

  std::string key;
  Operator op = Operator::kIn;
  std::vector<std::string> values;

  friend bool operator==(const Requirement&, const Requirement&) = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Requirement& it) {
    return Hash::combine(std::move(hash), it.key, it.op, it.values);
  }
};

// Matches labels that meet every requirement, so an empty one matches all.
using Selector = std::vector<Requirement>;

// Has at least one requirement.
struct NodeTerm {
  Selector labels;
  std::vector<Requirement> names;

  friend bool operator==(const NodeTerm&, const NodeTerm&) = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const NodeTerm& it) {
    return Hash::combine(std::move(hash), it.labels, it.names);
  }
};

template <typename Hash, typename Value>
Hash CombineOptional(Hash hash, const std::optional<Value>& value) {
  if (value) hash = Hash::combine(std::move(hash), *value);
  return Hash::combine(std::move(hash), value.has_value());
}

struct NodeRequirement {
  std::string subject;
  std::vector<NodeTerm> terms;

  friend bool operator==(const NodeRequirement&, const NodeRequirement&) = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const NodeRequirement& it) {
    return Hash::combine(std::move(hash), it.subject, it.terms);
  }
};

// The pods that match `labels`, in a namespace that is listed or selected, or else in that of the term's owner.
struct PodTerm {
  std::optional<Selector> labels;  // Without one, no pod matches.
  std::vector<std::string> namespaces;
  std::optional<Selector> namespace_selector;
  std::string topology_key;

  friend bool operator==(const PodTerm&, const PodTerm&) = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const PodTerm& it) {
    hash = CombineOptional(CombineOptional(std::move(hash), it.labels), it.namespace_selector);
    return Hash::combine(std::move(hash), it.namespaces, it.topology_key);
  }
};

struct Spread {
  std::optional<Selector> labels;  // Without one, no pod counts.
  std::string topology_key;
  uint32_t max_skew = 1;
  uint32_t min_domains = 0;
  bool ignores_node_selection = false;
  bool honours_taints = false;
  bool by_default = false;

  friend bool operator==(const Spread&, const Spread&) = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Spread& it) {
    return Hash::combine(CombineOptional(std::move(hash), it.labels), it.topology_key, it.max_skew, it.min_domains,
                         it.ignores_node_selection, it.honours_taints, it.by_default);
  }
};

struct Port {
  uint32_t number = 0;
  std::string protocol;
  std::string address;  // Empty for every address.

  friend bool operator==(const Port&, const Port&) = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Port& it) {
    return Hash::combine(std::move(hash), it.number, it.protocol, it.address);
  }
};

struct Token {
  enum class Use : uint8_t { kShared, kExclusiveOnNode, kExclusive };

  std::string name;
  std::string pool;
  Use use = Use::kShared;

  friend bool operator==(const Token&, const Token&) = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Token& it) {
    return Hash::combine(std::move(hash), it.name, it.pool, it.use);
  }
};

// Each term with its weight.
template <typename Term>
using Weighted = std::vector<std::pair<int32_t, Term>>;

struct Constraints {
  Labels node_selector;
  // A node must match one of the terms, if this is set.
  std::optional<std::vector<NodeTerm>> node_affinity;
  std::vector<Toleration> tolerations;
  bool tolerates_cordon = false;
  std::vector<NodeRequirement> node_requirements;
  std::vector<PodTerm> affinity;
  std::vector<Spread> spread;
  Weighted<NodeTerm> preferred_nodes;
  Weighted<PodTerm> preferred_neighbours;
  std::vector<Spread> preferred_spread;

  // Only these still matter once the pod is bound, unless it can be moved.
  std::vector<PodTerm> anti_affinity;
  std::vector<Port> ports;
  std::vector<Token> tokens;

  friend bool operator==(const Constraints&, const Constraints&) = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Constraints& it) {
    return Hash::combine(CombineOptional(std::move(hash), it.node_affinity), it.node_selector, it.tolerations,
                         it.tolerates_cordon, it.node_requirements, it.affinity, it.spread, it.preferred_nodes,
                         it.preferred_neighbours, it.preferred_spread, it.anti_affinity, it.ports, it.tokens);
  }
};

}  // namespace berth::k8shim
