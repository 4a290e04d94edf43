#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/model/life.h"
#include "core/model/move_decisions.h"
#include "core/model/refusal.h"
#include "eventsvc/batch.h"

// What the engine answers. It holds names rather than ids, so that it outlives the rows it speaks of.
namespace berth {

struct Placement {
  std::string ask;
  std::string node;
  uint64_t attempt = 0;
  std::string application;
  std::string queue;
  std::string user;
  Nanos gang_start_time = 0;

  friend bool operator==(const Placement&, const Placement&) = default;
};

struct Waiting {
  std::vector<std::string> asks;
  Refusals refusals;
  uint32_t repeats = 0;
};

struct Rejection {
  // Numbered as berth.v1.Rejection.Kind.
  enum class Kind : uint8_t {
    kShape = 1,
    kNode = 2,
    kApplication = 3,
    kAllocation = 4,
    kAsk = 5,
    kBudget = 6,
    kScope = 7,
    kGang = 8,
    kNetwork = 9,
    kEnsemble = 10,
    kMigration = 11,
  };

  Kind kind = Kind::kShape;
  std::string id;
  std::string reason;
};

struct Reservation {
  std::string ask;
  std::string node;  // Empty if it is lost.
};

struct Disruption {
  enum class Reason : uint8_t { kGuarantee, kPriority, kPinned, kOverMax };

  uint64_t id = 0;
  std::string ask;  // Empty for kOverMax, and for a gang.
  std::vector<std::string> victims;
  Reason reason = Reason::kPriority;
  std::string ask_name;  // As people know it.
  std::string queue;     // The ask's, or the one that is over its maximum.
  std::string gang;
};

// Numbered as berth.v1.GangStatus.State.
enum class GangState : uint8_t { kWaiting, kStarted, kRunning, kDissolved, kFailed };

struct GroupStatus {
  std::string name;
  uint32_t placed = 0;
  std::map<std::string, uint32_t> slots;
  uint32_t missing = 0;
  uint32_t timed_out = 0;

  friend bool operator==(const GroupStatus&, const GroupStatus&) = default;
};

struct GangStatus {
  std::string id;
  GangState state = GangState::kWaiting;
  Nanos start_time = 0;
  std::vector<GroupStatus> groups;
  std::string domain;
  Refusals refusals;
  bool needs_nodes = false;
  bool exceeds_capacity = false;

  friend bool operator==(const GangStatus&, const GangStatus&) = default;
};

struct ApplicationUpdate {
  std::string application;
  Stage stage = Stage::kNew;
  Nanos time = 0;
};

struct ConfigurationResult {
  std::string version;
  std::string error;
  std::vector<std::string> warnings;
  bool overridden = false;
};

struct Decisions {
  std::vector<Placement> placements;
  std::vector<Waiting> waiting;
  std::vector<Rejection> rejections;
  std::vector<Reservation> reservations;
  std::vector<Disruption> disruptions;
  std::vector<GangStatus> gangs;
  std::vector<Migration> migrations;
  std::vector<EnsemblePlan> plans;
  std::vector<ApplicationUpdate> application_updates;  // Only if the session wants them.
  std::vector<ConfigurationResult> configuration_results;
  events::Batch events;  // For the history, not for the shim.
};

}  // namespace berth
