// What the mover keeps, as plain values. It refers to tasks and nodes by name, since their rows may go at any time.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/engine/books.h"
#include "core/moves/fabric.h"
#include "core/solver/solver.h"

namespace berth {

// Room on a node for work that is yet to come. A task of the same id stands for it in the books.
struct Booking {
  std::string id;  // Empty if there is none.
  std::string node;
  std::shared_ptr<const ShapeSpec> shape;
  std::string scope;
  Labels labels;

  explicit operator bool() const { return !id.empty(); }
};

struct Workload {
  WorkloadSpec spec;
  std::optional<NamedAmounts> seen_request;  // Of its copies, which may ask for more than was declared.
  ShapeId shape;                             // These two are what its next copy is expected to be like.
  IdentityId identity;

  std::string target;     // Its node in the last solution.
  std::string position;   // Where it was, or was about to be, when that was last looked at.
  std::string last_node;  // On which it ran. Empty if it never has.
  std::string pinned_to;  // By a request.
  Booking booking;
  std::string move;     // The id of its migration.
  std::string request;  // The id of a request for one.
  uint32_t undone = 0;  // Migrations in a row.
  Nanos retry_at = 0;
  bool revised_in_move = false;
  Nanos book_from = 0;  // After its ask could not claim a booking, lest that repeat without a pause.
};

struct Grant {
  RouteSpec route;
  int64_t bandwidth = 0;
};

struct Flow {
  FlowSpec spec;
  Grant active;   // Between the nodes that its ends are on.
  Grant planned;  // Between their targets.
};

// How a workload enters one search.
struct Stance {
  int32_t host = solver::kNone;  // Of its position.
  bool stays = false;            // It runs there, or is being moved there, and needs no replacement.
  bool excused = false;          // It may stay although it breaks a rule.
};

// A search under way: first a survey of one workload after another, and then the solver.
struct Solve {
  std::vector<std::string> hosts;
  std::map<std::string, int32_t> host_of;
  std::vector<std::string> resources;
  std::vector<Stance> stances;
  std::set<int32_t> overfilled;  // Hosts that hold only what runs on them already.
  std::shared_ptr<const Graph> graph;
  solver::Problem problem;
  size_t surveyed = 0;
  uint32_t slices = 0;
  std::optional<solver::Solver> solver;
};

struct Ensemble {
  EnsembleSpec spec;  // Without its workloads and flows.
  std::vector<Workload> workloads;
  std::map<std::string, uint32_t> positions;  // Of the workloads, by name.
  std::vector<Flow> flows;
  Traffic traffic;  // That it has taken from the fabric.
  uint32_t snapshot = 0;

  bool edited = true;       // Since the last search that ended.
  bool due = false;         // It is in line for a search.
  bool is_retry = false;    // That search follows no change that concerns it in particular.
  bool outdated = false;    // The last solution no longer held when it was found.
  bool superseded = false;  // Something has happened to it that its plan does not know of.
  bool is_large = false;    // Its last search took many slices.
  bool postponed = false;   // Its search, until the next round.
  std::optional<Solve> solve;
  EnsemblePlan verdict;  // What the last search found, without workloads and flows.
  std::optional<EnsemblePlan> told;

  // Moves for gain wait, the longer the more often they have been made.
  Nanos held_until = 0;
  bool is_voluntary = false;  // Everything could stay as it is, so every move is one.
  bool is_held = false;       // None has been made for the present targets.
  uint32_t heat = 0;
  Nanos heated_at = 0;

  std::string waits_for;
  Nanos alarm = kNever;

  [[nodiscard]] bool solved() const { return verdict.state != EnsemblePlan::State::kUnsolved; }
};

// What people are shown of a migration. No decision reads it.
struct MoveStory {
  enum class Outcome : uint8_t { kOpen, kDone, kUndone, kRefused };
  struct Step {
    Nanos time = 0;
    std::string message;
  };

  std::optional<Migration::Reason> reason;  // Absent if an earlier run of the core began it.
  std::string why;
  Nanos start_time = 0;
  Nanos end_time = 0;
  std::vector<Step> steps;  // The latest, oldest first.
  Outcome outcome = Outcome::kOpen;
};

struct Move {
  Migration about;
  bool sent = false;
  std::string last_step;
  MoveStory story;

  // Of the source.
  std::string name;
  std::string scope;
  std::string application;
  std::string owner;

  // Unless it is a workload's.
  Booking booking;
  std::tuple<uint64_t, uint64_t, bool> looked_at;  // Arrivals, nodes and the source, when no ask could claim that.

  [[nodiscard]] bool cancelled() const { return about.state == Migration::State::kCancelled; }
};

struct MoveRequest {
  std::string allocation;
  std::string to;
  std::string told;
};

// Room that is being made for a waiting ask or gang, which gets it when the sources of the moves have gone.
struct Clearing {
  std::string ask;
  std::string gang;
  std::vector<Booking> bookings;
  std::vector<std::string> sources;
  Nanos deadline = 0;
};

// One look at the work that can be moved, and at the asks that could gain by it.
struct Sweep {
  size_t next = 0;                                               // Among the owned allocations.
  NodeSet nodes;                                                 // That have movable ones.
  std::optional<std::vector<std::pair<TaskId, uint64_t>>> asks;  // With their sequences. The last is tried first.
};

struct MoveState {
  Fabric fabric;
  std::map<std::string, Ensemble> ensembles;
  std::deque<std::string> due;      // For a search.
  std::deque<std::string> solving;  // They take turns.
  std::set<std::string> stirred;    // To be settled.
  std::set<std::pair<Nanos, std::string>> alarms;

  std::map<std::string, Move> moves;
  std::deque<Move> ended;  // The latest, oldest first. No decision reads them.
  std::map<std::string, MoveRequest> requests;
  bool requests_stirred = false;
  std::optional<Clearing> clearing;

  // By owner. Pods whose affinities chase each other would otherwise move for ever.
  struct Chase {
    uint32_t moves = 0;
    Nanos rest_until = 0;
  };
  std::map<std::string, Chase> chases;

  Rounds rounds;
  std::optional<Sweep> sweep;
  uint64_t seen_version = 0;
  uint64_t seen_node_version = 0;
  Nanos nodes_due = kNever;  // When the ensembles are to be solved for changed nodes or links.
  Nanos nodes_rest_until = 0;

  // From the snapshot under way.
  std::vector<MigrationReport> stored_reports;
  std::set<std::string> unseen_networks;
};

// What each of the mover's steps works on.
struct MoveContext {
  Books& books;
  MoveState& moves;
  Effort& effort;

  [[nodiscard]] Scene scene() const { return books.SceneFor(effort); }
};

}  // namespace berth
