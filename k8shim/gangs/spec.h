#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "k8shim/translate/objects.h"

namespace berth::k8shim {

// Plain counterparts of the messages in berth/v1/gang.proto, which explains the fields and states the limits.

inline constexpr uint32_t kMaxGangSize = 10'000;
inline constexpr size_t kMaxGangGroups = 256;

// Counted by node.
using Slots = std::map<std::string, uint32_t>;

struct GroupSpec {
  std::string name;
  uint32_t min = 0;
  std::optional<uint32_t> max;
  // Of a member that does not exist yet, with its one of "pods". Both compare by address, and may be null.
  std::shared_ptr<const Shape> shape;
  std::shared_ptr<const Labels> labels;
  Resources least_request;  // A member that requests less counts as this much.
  std::string ranking_key;
  std::vector<std::string> ranking_values;
  uint32_t finished = 0;

  friend bool operator==(const GroupSpec&, const GroupSpec&) = default;
};

struct GangDomain {
  std::vector<std::string> keys;
  bool preferred = false;
  bool includes_unlabelled = false;
  bool surplus_may_leave = false;

  friend bool operator==(const GangDomain&, const GangDomain&) = default;
};

struct GangSpec {
  enum class Packing : uint8_t { kNodeOrder, kTight, kEven, kLeastFragmented };

  std::vector<GroupSpec> groups;
  Resources min_resources;
  GangDomain domain;
  Packing packing = Packing::kNodeOrder;
  std::vector<std::string> zone_keys;
  std::string line;
  absl::Duration line_delay;
  absl::Duration wait_timeout;
  absl::Duration claim_timeout;  // May be infinite.
  bool fails_on_timeout = false;
  std::string queue;  // For its application, if the pods ask for none.

  // A dialect leaves these alone: they come from the members.
  std::string application;
  int32_t priority = 0;
  int64_t create_time = 0;
  bool never_preempts = false;
  bool opted_out = false;

  friend bool operator==(const GangSpec&, const GangSpec&) = default;
};

struct GroupStatus {
  uint32_t placed = 0;
  Slots slots;
  uint32_t missing = 0;
  uint32_t timed_out = 0;
};

struct GangStatus {
  enum class State : uint8_t { kWaiting, kStarted, kRunning, kDissolved, kFailed };

  State state = State::kWaiting;
  int64_t start_time = 0;
  std::map<std::string, GroupStatus> groups;
  std::string domain;
  std::string message;
  bool behind_older_gang = false;  // Among its refusals is GANG_AHEAD.
  bool needs_nodes = false;
  bool exceeds_capacity = false;
};

}  // namespace berth::k8shim
