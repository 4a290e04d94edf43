// One reading of a partition, which every view shares. It refers to nothing in the engine, and never changes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "core/model/labels.h"
#include "core/model/nanos.h"
#include "core/model/refusal.h"
#include "core/model/resources.h"

namespace berth {
class PartitionReader;
}  // namespace berth

namespace berth::views {

// Rows refer to each other by position.
inline constexpr uint32_t kNoRow = UINT32_MAX;

enum class PodKind : uint8_t { kOurs, kReservation, kForeign, kStatic };
inline constexpr absl::string_view kPodKinds[] = {"ours", "reservation", "foreign", "static"};

enum class PodState : uint8_t { kWaiting, kPlaced, kBound, kMoving, kVictim, kEnding, kReserved, kSlot, kBooking };
inline constexpr absl::string_view kPodStates[] = {"Waiting", "Placed",   "Bound", "Moving", "Victim",
                                                   "Ending",  "Reserved", "Slot",  "Booking"};

// The first ten are numbered as Stage.
inline constexpr absl::string_view kApplicationStates[] = {"New",        "Rejected",  "Accepted",  "Running",
                                                           "Completing", "Completed", "Expired",   "Resuming",
                                                           "Failing",    "Failed",    "Undeclared"};

struct Use {
  Totals used;
  Totals reserved;
  Totals pending;
  uint32_t pods = 0;  // That hold a node.
  uint32_t waiting_pods = 0;

  void Add(const Use& more);
};

struct PodRow {
  absl::string_view id;
  absl::string_view name;
  absl::string_view scope;
  absl::string_view preemptor;  // Of a victim.
  Nanos create_time = 0;
  uint32_t request = kNoRow;
  uint32_t application = kNoRow;
  uint32_t node = kNoRow;
  uint32_t group = kNoRow;
  uint32_t wait = kNoRow;
  int32_t priority = 0;
  PodKind kind = PodKind::kOurs;
  PodState state = PodState::kWaiting;
};

struct GroupRow {
  absl::string_view gang;
  absl::string_view name;
};

struct NodeRow {
  absl::string_view name;
  bool declared = false;
  bool cordoned = false;
  Labels labels;
  Totals capacity;
  Use use;
  Totals foreign;
  Totals statics;
  uint32_t pods = 0;  // Of every kind but reservations.

  // A reservation may be for room that other pods have yet to leave, so it overfills nothing.
  [[nodiscard]] Sum Taken(ResourceId resource) const {
    const Sum held = use.used[resource] + foreign[resource] + statics[resource];
    return std::max(held, std::min(held + use.reserved[resource], capacity[resource]));
  }
  [[nodiscard]] Sum Free(ResourceId resource) const { return std::max<Sum>(capacity[resource] - Taken(resource), 0); }
  void AddFreeTo(Totals& sums) const;
};

struct ApplicationRow {
  absl::string_view id;
  absl::string_view name;
  absl::string_view scope;
  absl::string_view queue;
  absl::string_view user;
  absl::string_view rejection;
  uint64_t run = 0;  // Zero until it has finished.
  Nanos create_time = 0;
  Nanos start_time = 0;
  Nanos finish_time = 0;
  uint32_t oldest_waiting = kNoRow;
  uint32_t use = kNoRow;  // None without pods.
  uint8_t state = 0;      // Among kApplicationStates.
};

struct QueueRow {
  absl::string_view name;
  uint32_t parent = kNoRow;
  uint32_t depth = 0;
  bool leaf = false;
  bool dynamic = false;
  bool draining = false;
  uint32_t applications = 0;
  uint64_t max_applications = 0;
  Resources guaranteed;
  Resources max;
  Use use;
};

// Waiting pods that are refused alike.
struct WaitRow {
  uint32_t pods = 0;
  uint32_t oldest = kNoRow;
  uint32_t cause = kNoRow;
  bool explained = false;
  Refusals refusals;
  std::string message;
};

struct CauseRow {
  std::string id;
  std::string rule;
  std::string title;
  absl::string_view message;
  bool needs_node = false;
  uint32_t pods = 0;
  uint32_t applications = 0;
  Nanos oldest = kNever;
  Totals request;
};

struct Survey {
  Nanos time = 0;
  bool shim_connected = false;
  bool dry_run = false;
  std::string config_problem;

  // Its resource ids are its own. An unknown name gives an id that no amount has.
  std::map<std::string, ResourceId, std::less<>> resource_ids;
  std::vector<absl::string_view> resource_names;
  [[nodiscard]] ResourceId FindResource(const std::string& name) const;

  std::deque<Resources> requests;
  std::deque<PodRow> pods;
  std::deque<GroupRow> groups;
  std::deque<NodeRow> nodes;
  std::vector<uint32_t> nodes_by_name;  // The declared ones.
  std::deque<ApplicationRow> applications;
  std::deque<Use> application_uses;
  std::vector<QueueRow> queues;  // Depth first.
  std::deque<WaitRow> waits;
  std::vector<CauseRow> causes;

  Totals capacity;
  Use use;
  Totals foreign;
  Totals statics;
  Totals free;
  uint32_t victims = 0;  // Foreign ones too.
  uint32_t active_applications = 0;
  uint32_t pods_by_state[std::size(kPodStates)] = {};

  std::deque<std::string> texts;  // What the rows' views point into.

  [[nodiscard]] const Use& UseOf(const ApplicationRow& application) const;
};

// Fills an empty survey. The engine's thread only copies, and the caller's does the rest.
void TakeSurvey(PartitionReader& reader, Survey& survey);

}  // namespace berth::views
