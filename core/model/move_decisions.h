// What the engine answers about ensembles and migrations. ensemble.proto and migration.proto say what each field means.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/model/move_inputs.h"
#include "core/model/refusal.h"

namespace berth {

struct Migration {
  // Numbered as in berth.v1.Migration.
  enum class State : uint8_t { kGo, kWaiting, kRefused, kCancelled };
  enum class Reason : uint8_t { kRequested, kBetterPlan, kRules, kNewRevision, kDefragmentation, kDetour };

  std::string id;
  State state = State::kGo;
  std::string allocation;
  std::string from;
  std::string to;
  std::string ensemble;
  std::string workload;
  bool overlaps = false;
  Reason reason = Reason::kRequested;
  std::string message;
};

struct WorkloadPlan {
  std::string name;
  std::string node;
  std::string current_node;
  bool startable = false;

  friend bool operator==(const WorkloadPlan&, const WorkloadPlan&) = default;
};

struct FlowPlan {
  std::string name;
  RouteSpec route;
  Nanos delay = 0;
  bool served = false;

  friend bool operator==(const FlowPlan&, const FlowPlan&) = default;
};

struct EnsemblePlan {
  // Numbered as berth.v1.Plan.State.
  enum class State : uint8_t { kUnsolved, kApplying, kApplied };

  std::string ensemble;
  std::string version;
  State state = State::kUnsolved;
  bool exact = false;
  int64_t score = 0;
  std::vector<WorkloadPlan> workloads;
  std::vector<FlowPlan> flows;
  std::string message;
  std::string workload;
  std::string flow;
  Refusals refusals;
  Nanos solve_time = 0;

  friend bool operator==(const EnsemblePlan&, const EnsemblePlan&) = default;
};

}  // namespace berth
