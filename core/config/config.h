#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "core/model/nanos.h"
#include "core/model/resources.h"

// A queues.yaml that has been read and found valid. Immutable once built, and shared between threads.
// Amounts use the engine's names and units ("cpu", in thousandths). A map that was all zeros is empty here.
namespace berth {

using TextMap = std::map<std::string, std::string>;

inline constexpr size_t kMaxQueueDepth = 32;
inline constexpr absl::string_view kRecoveryQueue = "root.@recovery@";
inline constexpr absl::string_view kPriorityPreemptionProperty = "preemption.priority";

// What a queue's properties mean.
struct QueuePolicy {
  enum class Preemption : uint8_t { kDefault, kFence, kDisabled };

  bool fair_applications = false;
  bool priority_first = true;  // application.sort.priority
  bool priority_fence = false;
  int32_t priority_offset = 0;
  Preemption preemption = Preemption::kDefault;
  bool priority_preemption = false;
  bool migration = false;
  Nanos preemption_delay = 30 * kSecond;
  Nanos quota_preemption_delay = 0;  // Zero is off.
};

// What a queue and a child template have in common.
struct QueueSettings {
  NamedAmounts guaranteed;
  NamedAmounts max;               // A zero forbids the resource.
  uint64_t max_applications = 0;  // Zero is unlimited.
  TextMap properties;             // A configured queue's include those that it inherits.
  QueuePolicy policy;
};

struct Acl {
  bool everyone = false;
  std::vector<std::string> users;
  std::vector<std::string> groups;
};

struct LimitConfig {
  std::vector<std::string> users;  // Either list may end with "*".
  std::vector<std::string> groups;
  NamedAmounts max;
  uint64_t max_applications = 0;
};

struct QueueConfig {
  std::string name;     // In lower case, without dots.
  bool parent = false;  // Said so, has children, or is the root.
  QueueSettings settings;
  Acl submit_acl;
  Acl admin_acl;
  std::optional<QueueSettings> child_template;  // Its own, unless that is empty.
  std::vector<LimitConfig> limits;              // The root's include the partition's.
  std::vector<QueueConfig> children;
};

// Literal names, or one expression.
struct NameFilter {
  std::vector<std::string> names;
  std::string expression;
  std::function<bool(absl::string_view)> matches_expression;  // Set if there is one. Thread-safe.
};

struct PlacementRule {
  enum class Kind : uint8_t { kProvided, kUser, kTag, kFixed };

  Kind kind = Kind::kProvided;
  bool create = false;
  std::string value;  // In lower case.
  bool deny = false;
  NameFilter users;
  NameFilter groups;
  std::shared_ptr<const PlacementRule> parent;
};

struct PartitionConfig {
  std::string name;
  QueueConfig root;
  std::vector<PlacementRule> rules;  // Never empty: without any in the file, one that takes the provided queue.
  std::optional<bool> bin_pack;      // Absent if the file names no node sort policy.
  std::vector<std::pair<std::string, double>> resource_weights;  // Sorted. Empty if the file has none.
  bool preemption_enabled = true;
  bool quota_preemption_enabled = false;
};

// The file's own spelling, for the routes that show it.
struct ConfigDocument;

struct Config {
  std::vector<PartitionConfig> partitions;
  bool built_in = false;  // Then its one partition stands for any.
  std::string checksum;
  std::vector<std::string> warnings;
  std::shared_ptr<const ConfigDocument> document;
};

}  // namespace berth
