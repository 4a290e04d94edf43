#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "core/model/effort.h"
#include "core/model/node_set.h"
#include "core/model/refusal.h"
#include "core/model/state.h"
#include "core/placement/preferences.h"

namespace berth {

// The first of the fixed rules that the node fails, if any.
[[nodiscard]] std::optional<Refusal> CheckFixedRules(const Constraints& constraints, const NodeSpec& node);

// What one set of constraints makes of every declared node.
struct Eligible {
  NodeSet nodes;
  std::map<Tier, NodeSet> tiers;                             // The same nodes, the preferred first.
  std::map<std::pair<Rule, std::string>, uint32_t> refused;  // How many nodes fail, by rule and subject.
};

[[nodiscard]] Eligible FindEligible(const State& state, const Constraints& constraints, Effort& effort);

// Caches FindEligible for the shapes that have waiting asks, once per distinct set of constraints.
class Eligibility {
 public:
  // Finds the nodes on first use. The result is valid until the next non-const call.
  const Eligible& Of(const State& state, ShapeId shape, Effort& effort);
  // Null unless it is cached, for this shape or another.
  [[nodiscard]] const Eligible* Peek(const State& state, ShapeId shape) const;
  // Call when the shape's last waiting ask goes.
  void Forget(ShapeId shape);

  // Patches every cached set. An edit is a removal of the old spec and an addition of the new.
  void AddNode(NodeId node, const NodeSpec& spec);
  void RemoveNode(NodeId node, const NodeSpec& spec);

 private:
  friend struct Reflection;

  using EntryId = Id<struct EligibleTag>;

  struct Entry {
    std::string name;  // The constraints' key.
    uint32_t users = 0;
    std::shared_ptr<const ShapeSpec> spec;
    Eligible eligible;
  };

  void Release(EntryId id);

  NamedTable<EntryId, Entry> entries_;
  Column<ShapeId, EntryId> entry_of_;
  // The newest entries are kept without users, or a trickle of asks would test every node for each of them.
  std::deque<EntryId> newest_;
};

}  // namespace berth
