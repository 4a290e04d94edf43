// Who runs where, counted as the rules in relations.h need it. core/census keeps these rows up to date.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "core/model/id_sets.h"
#include "core/model/ids.h"
#include "core/model/node_set.h"
#include "core/model/relations.h"
#include "core/model/resources.h"
#include "core/model/table.h"

namespace berth {

// A number of tasks, in the three parts of a Load.
struct Presence {
  int32_t present = 0;
  int32_t leaving = 0;
  int32_t reserved = 0;

  [[nodiscard]] int32_t Staying(When when) const { return when == When::kNow ? present : present - leaving; }
  // What stands in a new ask's way.
  [[nodiscard]] int32_t Taken(When when) const { return Staying(when) + reserved; }
  void operator+=(Presence change) {
    present += change.present;
    leaving += change.leaving;
    reserved += change.reserved;
  }
  friend bool operator==(const Presence&, const Presence&) = default;
};

// The default value if the key is absent.
template <typename Key, typename Value>
Value ValueAt(const absl::flat_hash_map<Key, Value>& map, Key key) {
  const auto found = map.find(key);
  return found == map.end() ? Value{} : found->second;
}

// The tasks that match all of some selectors.
struct Selection {
  std::string name;
  uint32_t users = 0;
  std::vector<TaskSelector> selectors;  // Each names its scopes.
  std::vector<uint64_t> marks;          // Every match has one of these.
  std::vector<TallyId> tallies;         // That count its tasks.
  std::vector<TallyId> guards;          // That keep its tasks away, and that some shape holds.
};

// The declared nodes, grouped by the value of one label.
struct Topology {
  struct Domain {
    std::string name;
  };
  std::string name;  // The label's key.
  uint32_t users = 0;
  NamedTable<DomainId, Domain> domains;
  Membership<DomainId, NodeId> nodes;
};

// The nodes over which tasks are spread.
struct Region {
  std::string name;
  uint32_t users = 0;
  TopologyId topology;
  std::vector<std::string> keys;  // Labels that its nodes have.
  Constraints constraints;        // Its node selection, and the tolerations if taints matter.
  bool honours_taints = false;
  NodeSet nodes;
  uint32_t domains = 0;  // That have one of these nodes.
};

// Knows the emptiest of a number of domains, as their counts change by one.
class Levels {
 public:
  void Move(int32_t from, int32_t to) {
    if (to > from) {
      if (std::cmp_equal(from, reaching_.size())) reaching_.push_back(0);
      ++reaching_[from];
    } else if (to < from && --reaching_[to] == 0) {
      reaching_.pop_back();
    }
  }
  [[nodiscard]] bool AllReach(int64_t level, uint32_t domains) const {
    return level <= 0 || (std::cmp_less_equal(level, reaching_.size()) && reaching_[level - 1] == domains);
  }
  [[nodiscard]] int64_t Least(uint32_t domains) const {
    return std::ranges::partition_point(reaching_, [&](uint32_t count) { return count == domains; }) -
           reaching_.begin();
  }

 private:
  friend struct Reflection;

  std::vector<uint32_t> reaching_;  // How many domains hold at least 1, at least 2, and so on.
};

// A count for each domain, shared by every rule that needs it.
struct Tally {
  enum class Kind : uint8_t {
    kAffinity,
    kAntiAffinity,
    kSpread,       // Only in its region, and without tasks that are ending.
    kGuard,        // Not of the selected tasks, but of those whose anti-affinity is aimed at them.
    kSpreadGuard,  // Likewise, of the reservations whose spread they could break.
  };
  std::string name;
  uint32_t users = 0;
  uint32_t holders = 0;  // Of a guard: the shapes that have it as a term.
  Kind kind = Kind::kAffinity;
  SelectionId selection;
  TopologyId topology;
  RegionId region;
  absl::flat_hash_map<DomainId, Presence> domains;  // Without the empty ones.
  Presence total;
  Levels now;  // These two are kept only for spread.
  Levels eventually;

  [[nodiscard]] bool IsGuard() const { return kind == Kind::kGuard || kind == Kind::kSpreadGuard; }
  [[nodiscard]] const Levels& LevelsAt(When when) const { return when == When::kNow ? now : eventually; }
};

struct Token {
  struct Holders {
    Presence all;
    Presence exclusive;
  };
  std::string name;
  uint32_t users = 0;
  PoolId pool;
  absl::flat_hash_map<NodeId, Holders> nodes;
  Presence total;
  Presence exclusive_total;  // Of those that want it alone in the cluster.
};

struct Pool {
  std::string name;
  uint32_t users = 0;
  // Distinct tokens that are taken. `leaving` are those that eventually will not be.
  absl::flat_hash_map<NodeId, Presence> nodes;
};

// The rows for a shape's relations. Each list but the guards is parallel to the one in its spec.
struct RelationRows {
  std::vector<TallyId> affinity;
  std::vector<TallyId> anti_affinity;
  std::vector<TallyId> guards;  // For its anti-affinity and its spread.
  std::vector<TallyId> spread;
  std::vector<TallyId> preferred_neighbours;
  std::vector<TallyId> preferred_spread;
  std::vector<TokenId> tokens;
};

struct Scope {
  Labels labels;
  uint32_t snapshot = 0;
};

struct Census {
  NamedTable<SelectionId, Selection> selections;
  NamedTable<TopologyId, Topology> topologies;
  NamedTable<RegionId, Region> regions;
  NamedTable<TallyId, Tally> tallies;
  NamedTable<TokenId, Token> tokens;
  NamedTable<PoolId, Pool> pools;
  std::map<std::string, Scope> scopes;
  Membership<IdentityId, TaskId> identity_tasks;  // Without one whose shape is being acquired.

  // A mark is a hash of a label or a scope. Identities are listed from the first selection on.
  absl::btree_set<std::pair<uint64_t, SelectionId>> selections_by_mark;
  absl::btree_set<std::pair<uint64_t, IdentityId>> identities_by_mark;
  bool lists_identities = false;

  IdSet<IdentityId> newly_guarded;  // Their waiting tasks need their variants chosen again.
  // Kept without tasks, or a trickle of asks would have the same tallies counted afresh for each.
  std::deque<ShapeId> newest_shapes;

  [[nodiscard]] DomainId DomainOf(const Tally& tally, NodeId node) const {
    return topologies[tally.topology].nodes.OwnerOf(node);
  }
  // Nothing if the node lacks the key.
  [[nodiscard]] Presence Around(const Tally& tally, NodeId node) const {
    return tally.domains.empty() ? Presence{} : ValueAt(tally.domains, DomainOf(tally, node));
  }
  [[nodiscard]] const std::string& KeyOf(const Tally& tally) const { return topologies[tally.topology].name; }
};

}  // namespace berth
