#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "k8shim/translate/constraints.h"

// What the shim keeps of Kubernetes objects: plain values, with only the fields that it uses.
namespace berth::k8shim {

// The core's limits, as stated in berth/v1/model.proto.
inline constexpr size_t kMaxNameBytes = 512;
inline constexpr size_t kMaxResources = 64;
inline constexpr size_t kMaxLabels = 4096;
inline constexpr size_t kMaxPorts = 4096;
inline constexpr size_t kMaxTokens = 4096;
inline constexpr size_t kMaxTerms = 256;
inline constexpr size_t kMaxConstraintParts = 65536;
inline constexpr size_t kMaxQueueBytes = 4096;

// Sorted by name, without zeros. "cpu" is in thousandths.
using Resources = std::vector<std::pair<std::string, int64_t>>;

struct Shape {
  Resources request;
  Constraints constraints;

  friend bool operator==(const Shape&, const Shape&) = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Shape& it) {
    return Hash::combine(std::move(hash), it.request, it.constraints);
  }
};

// The reason and message of PodScheduled=False.
struct Condition {
  std::string reason;
  std::string message;
  // A fingerprint of what the message says apart from its numbers. Zero if only the message tells.
  uint64_t cause = 0;

  [[nodiscard]] bool HasCauseOf(const Condition& other) const {
    return reason == other.reason && ((cause != 0 && cause == other.cause) || message == other.message);
  }
  friend bool operator==(const Condition&, const Condition&) = default;
};

// Holds the condition's `cause` in hexadecimal.
inline constexpr const char* kCauseAnnotation = "berth.dev/waiting-cause";

// Autoscalers buy nodes for the first of these reasons only.
inline constexpr const char* kReasonUnschedulable = "Unschedulable";
inline constexpr const char* kReasonWaiting = "Waiting";
inline constexpr const char* kReasonUnsupported = "Unsupported";
inline constexpr const char* kReasonRejected = "Rejected";

// What a Binding records on its pod.
inline constexpr const char* kBoundQueueAnnotation = "berth.dev/bound-queue";
inline constexpr const char* kBoundApplicationAnnotation = "berth.dev/bound-application";
inline constexpr const char* kBoundUserAnnotation = "berth.dev/bound-user";
inline constexpr const char* kBoundGroupsAnnotation = "berth.dev/bound-groups";
inline constexpr const char* kBoundOriginatorAnnotation = "berth.dev/bound-originator";

// What a pod says about its application. The pods of an application mostly say the same.
struct Membership {
  std::string application;  // "<namespace>/<id>"
  std::string queue;
  std::string user;
  std::vector<std::string> groups;
  bool recorded = false;   // It comes from a Binding's annotations, and not from the pod's author.
  std::string originator;  // In a record: the name of the application's first pod.
  std::string warning;     // About an annotation that was ignored.

  friend bool operator==(const Membership&, const Membership&) = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Membership& it) {
    return Hash::combine(std::move(hash), it.application, it.queue, it.user, it.groups, it.recorded, it.originator);
  }
};

// To being preempted.
enum class Consent : uint8_t { kUnstated, kGiven, kWithheld };

// A pod's use of a PersistentVolumeClaim in its namespace.
struct ClaimUse {
  std::string name;
  bool ephemeral = false;  // The claim must belong to the pod.

  friend bool operator==(const ClaimUse&, const ClaimUse&) = default;
};

// What would replace the pod elsewhere: an ensemble, if it names one, or else its controller.
struct Mobility {
  std::string ensemble;
  std::string workload;
  std::string revision;
  std::string owner;  // The controller's UID.
  bool movable = false;
  bool of_job = false;  // Then it counts only if the Job tolerates evictions.

  friend bool operator==(const Mobility&, const Mobility&) = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Mobility& it) {
    return Hash::combine(std::move(hash), it.ensemble, it.workload, it.revision, it.owner, it.movable, it.of_job);
  }
};

// Of a workload's migrations.
enum class Quality : uint8_t { kStateless, kStateful, kLive, kNever };

// What a migration needs to know of a workload's pod.
struct Copy {
  Quality quality = Quality::kStateless;
  bool ready = false;
  bool host_network = false;
  uint16_t handover_port = 0;
  std::string address;
  std::string made_by;  // A Migration's UID.

  friend bool operator==(const Copy&, const Copy&) = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Copy& it) {
    return Hash::combine(std::move(hash), it.quality, it.ready, it.host_network, it.handover_port, it.address,
                         it.made_by);
  }
};

// A pod that holds a node, or one that waits for Berth to give it one.
struct Pod {
  std::string uid;
  std::string space;  // The namespace.
  std::string name;
  std::string node;         // Empty while it waits.
  int64_t create_time = 0;  // Unix nanoseconds.
  int64_t end_time = 0;     // By when a terminating pod should be gone, and otherwise 0.
  int32_t priority = 0;
  bool node_owned = false;
  bool never_preempts = false;
  bool pinned = false;  // A DaemonSet's pod that is tied to one node.
  Consent consent = Consent::kUnstated;
  std::shared_ptr<const Membership> membership;       // Null for a foreign pod.
  std::shared_ptr<const std::string> priority_class;  // Null unless it has one and leaves its consent to that.
  std::shared_ptr<const Shape> shape;                 // Never null.
  std::shared_ptr<const Labels> labels;               // Never null.
  std::vector<ClaimUse> claims;                       // Each once.

  // See ReadMobility. A pod that has one keeps all its rules when it is bound.
  std::shared_ptr<const Mobility> mobility;
  std::shared_ptr<const Copy> copy;  // Null unless it is a workload's.

  // See ReadGangMarks.
  std::shared_ptr<const Labels> gang_annotations;  // Null for a pod that no dialect could claim.
  std::shared_ptr<const std::string> scheduler;    // Null unless it has a Spark role, or names spark-scheduler.
  bool running = false;                            // Only if it has a Spark role, or names a PodGroup.

  // Only while it waits.
  std::string resource_version;
  std::string nominated_node;
  std::shared_ptr<const Condition> condition;  // What it shows now, or null.
  std::shared_ptr<const Condition> obstacle;   // What in its own spec keeps it from being placed, or null.

  [[nodiscard]] bool bound() const { return !node.empty(); }

  // Shared parts compare by address.
  friend bool operator==(const Pod&, const Pod&) = default;
};

// A group of a gang.
struct Seat {
  std::string gang;
  std::string group;

  friend bool operator==(const Seat&, const Seat&) = default;
};

// What the core is told that does not follow from a pod alone.
struct Standing {
  bool opted_out = false;
  bool originator = false;
  bool mobile = false;               // Its Mobility counts.
  std::shared_ptr<const Seat> seat;  // Null outside gangs. Compares by address.

  friend bool operator==(const Standing&, const Standing&) = default;
};

// The annotations that keep cluster-autoscaler and Karpenter from removing a node.
inline constexpr std::array<const char*, 2> kScaleDownGuards = {"cluster-autoscaler.kubernetes.io/scale-down-disabled",
                                                                "karpenter.sh/do-not-disrupt"};
// Lists those of them that the shim has set.
inline constexpr const char* kGuardRecord = "berth.dev/scale-down-guards";

struct Node {
  std::string uid;
  std::string name;
  Resources allocatable;
  Labels labels;
  std::vector<Taint> taints;
  bool cordoned = false;
  bool ready = true;
  int64_t ready_change_time = 0;  // Unix nanoseconds.
  Labels guards;                  // Its annotations among kScaleDownGuards, and kGuardRecord.

  friend bool operator==(const Node&, const Node&) = default;
};

// What volumes add to a node.
struct NodeTokens {
  std::vector<std::pair<std::string, uint32_t>> limits;  // By pool.
  std::vector<Token> held;
};

// By resource name. "cpu" is in thousandths, and a zero is kept.
using QuotaAmounts = std::map<std::string, int64_t>;

struct QueueQuota {
  QuotaAmounts max;
  QuotaAmounts guaranteed;
  uint64_t max_applications = 0;

  friend bool operator==(const QueueQuota&, const QueueQuota&) = default;
};

// What a namespace's annotations say about the queues of its applications.
struct QueueHints {
  std::string parent_queue;
  std::optional<QueueQuota> quota;

  friend bool operator==(const QueueHints&, const QueueHints&) = default;
};

struct Namespace {
  std::string name;
  Labels labels;
  std::shared_ptr<const QueueHints> hints;  // Null if there are none.
  std::vector<std::string> warnings;

  // The hints compare by address.
  friend bool operator==(const Namespace&, const Namespace&) = default;
};

// A PodDisruptionBudget.
struct Budget {
  std::string id;  // "<namespace>/<name>"
  std::string space;
  Selector selector;
  uint32_t allowed = 0;
  // The core spends its own copy, so it needs every version, even one that allows as many as the last.
  std::string resource_version;

  friend bool operator==(const Budget&, const Budget&) = default;
};

// Those that hold the configuration. Each overrides the ones before it.
inline constexpr std::array<const char*, 3> kConfigMaps = {"yunikorn-defaults", "yunikorn-configs", "berth-config"};
inline constexpr const char* kLastAcceptedConfigMap = "berth-last-accepted";

struct ConfigMap {
  std::string name;
  std::string uid;
  Labels data;
  Labels binary_data;  // In base64.

  friend bool operator==(const ConfigMap&, const ConfigMap&) = default;
};

}  // namespace berth::k8shim
