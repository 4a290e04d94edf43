#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/model/labels.h"

// The engine's form of the rules in proto/berth/v1/model.proto, which says what each field means.
namespace berth {

enum class TaintEffect : uint8_t { kNoSchedule, kNoExecute, kPreferNoSchedule };

struct Taint {
  std::string key;
  std::string value;
  TaintEffect effect = TaintEffect::kNoSchedule;

  friend bool operator==(const Taint&, const Taint&) = default;
};

struct Toleration {
  std::string key;
  std::string value;
  bool any_value = false;
  std::optional<TaintEffect> effect;  // Absent matches every effect.
};

enum class Operator : uint8_t { kIn, kNotIn, kExists, kDoesNotExist, kGreaterThan, kLessThan };

struct Requirement {
  std::string key;
  Operator op = Operator::kIn;
  std::vector<std::string> values;  // Sorted.
};

struct NodeTerm {
  std::vector<Requirement> labels;
  std::vector<Requirement> names;
};

struct NodeRequirement {
  std::string subject;
  std::vector<NodeTerm> terms;
};

struct PreferredNodes {
  int32_t weight = 0;
  NodeTerm term;
};

// The rules whose answer for a node changes only when that node is edited.
struct Constraints {
  Labels node_selector;
  std::optional<std::vector<NodeTerm>> node_affinity;
  std::vector<Toleration> tolerations;
  bool tolerates_cordon = false;
  std::vector<NodeRequirement> node_requirements;
  std::vector<PreferredNodes> preferred_nodes;
};

// Equal for constraints that are written alike, and for no others.
std::string KeyOf(const Constraints& constraints);
void AppendToKey(char letter, const std::vector<Requirement>& requirements, std::string& key);

}  // namespace berth
