#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/model/constraints.h"
#include "core/model/labels.h"
#include "core/model/move_inputs.h"
#include "core/model/nanos.h"
#include "core/model/relations.h"
#include "core/model/resources.h"

// What the engine is told, already checked. proto/berth/v1 says what each field means.
namespace berth {

// Immutable, so that streams, states and copies of states can share one.
struct ShapeSpec {
  NamedAmounts request;  // No zeros.
  Constraints constraints;
  Relations relations;
  std::string constraints_key;
  std::string key;  // Of all three.
};

std::shared_ptr<const ShapeSpec> MakeShape(NamedAmounts request, Constraints constraints = {},
                                           Relations relations = {});

struct NodeSpec {
  std::string name;
  NamedAmounts capacity;  // No zeros.
  Labels labels;
  std::vector<Taint> taints;
  bool cordoned = false;
  NamedAmounts token_limits;
  std::vector<TokenSpec> tokens;
  bool rejected = false;  // Only the name is set: what was known of this node is no longer true.

  friend bool operator==(const NodeSpec&, const NodeSpec&) = default;
};

struct ScopeSpec {
  std::string name;
  Labels labels;
};

struct QueueQuota {
  NamedAmounts max;
  NamedAmounts guaranteed;
  uint64_t max_applications = 0;

  friend bool operator==(const QueueQuota&, const QueueQuota&) = default;
};

struct ApplicationSpec {
  std::string id;
  std::string scope;  // The namespace.
  std::string user = "nobody";
  Nanos create_time = 0;
  std::string queue;
  std::vector<std::string> groups;
  Labels tags;
  std::string recorded_queue;
  std::optional<QueueQuota> queue_quota;

  friend bool operator==(const ApplicationSpec&, const ApplicationSpec&) = default;
};

struct PreemptionTerms {
  bool never_preempts = false;
  bool opted_out = false;
  bool originator = false;
  bool pinned = false;
};

struct BudgetSpec {
  std::string id;
  std::string scope;
  std::vector<Requirement> selector;
  uint32_t allowed = 0;
};

struct GroupSpec {
  std::string name;
  uint32_t min = 0;
  std::optional<uint32_t> max;
  std::shared_ptr<const ShapeSpec> shape;  // Null if only its members can tell.
  Labels labels;
  std::string ranking_key;
  std::vector<std::string> ranking_values;
  uint32_t finished = 0;
  uint32_t timed_out = 0;
  std::map<std::string, uint32_t> slots;
};

struct DomainSpec {
  std::vector<std::string> keys;  // Empty if the gang may be anywhere.
  bool preferred = false;
  bool includes_unlabelled = false;
  bool surplus_may_leave = false;
};

// Numbered as berth.v1.Gang.Packing.
enum class Packing : uint8_t { kNodeOrder, kTight, kEven, kLeastFragmented };

inline constexpr uint32_t kMaxGangSize = 10'000;

struct GangSpec {
  std::string id;
  std::string application;
  std::string scope = "default";
  std::vector<GroupSpec> groups;  // Empty if the item was rejected; then only the id is set.
  int32_t priority = 0;
  Nanos create_time = 0;
  PreemptionTerms preemption;
  NamedAmounts min_resources;
  DomainSpec domain;
  Packing packing = Packing::kNodeOrder;
  std::vector<std::string> zone_keys;
  std::string line;
  Nanos line_delay = 0;
  Nanos wait_timeout = 0;
  Nanos claim_timeout = 0;
  bool fails_on_timeout = false;
  Nanos start_time = 0;
  bool dissolved = false;
};

// An ask or, with a node, an allocation.
struct TaskSpec {
  std::string id;
  std::string application;
  std::shared_ptr<const ShapeSpec> shape;  // Null if the item was rejected; then only the id is set.
  std::string node;
  int32_t priority = 0;
  Nanos create_time = 0;
  std::string name;
  std::string scope;
  Labels labels;
  bool node_owned = false;
  PreemptionTerms preemption;
  std::string reserved_node;
  Nanos end_time = 0;
  std::string gang;
  std::string group;
  bool placeholder = false;                  // It only holds room for other work. No decision reads this.
  bool is_booking = false;                   // Set only by the engine.
  std::shared_ptr<const Mobility> mobility;  // Null if it has none.
};

struct Confirmation {
  std::string ask;
  uint64_t attempt = 0;
};

struct Failure {
  std::string ask;
  uint64_t attempt = 0;
  std::string reason;
  bool outdated = false;
};

struct DisruptionFailure {
  uint64_t disruption = 0;
  std::string allocation;
  std::string budget;
};

// Applied in the order of its members.
struct Batch {
  std::vector<NodeSpec> nodes;
  std::vector<ApplicationSpec> applications;
  std::vector<GangSpec> gangs;
  std::vector<TaskSpec> tasks;
  std::vector<Confirmation> confirmations;
  std::vector<Failure> failures;
  std::vector<std::string> releases;
  std::vector<std::string> removed_gangs;
  std::vector<std::string> removed_applications;
  std::vector<std::string> removed_nodes;
  std::vector<BudgetSpec> budgets;
  std::vector<std::string> removed_budgets;
  std::vector<DisruptionFailure> disruption_failures;
  std::vector<ScopeSpec> scopes;
  std::vector<std::string> removed_scopes;
  MoveInputs moves;
  bool snapshot_complete = false;
};

// The terms of a stream.
struct Session {
  uint64_t epoch = 0;  // Zero: no snapshot, and placements need no confirmation.
  uint32_t max_unconfirmed = 0;
  bool wants_application_updates = false;
  bool dry_run = false;  // Nothing is carried out.
};

}  // namespace berth
