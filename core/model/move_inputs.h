// What the engine is told about ensembles and migrations, already checked. ensemble.proto and migration.proto say what
// each field means.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/model/labels.h"
#include "core/model/nanos.h"
#include "core/model/resources.h"

namespace berth {

struct ShapeSpec;

struct Mobility {
  std::string ensemble;
  std::string workload;
  std::string revision;
  std::string owner;
  bool movable = false;

  friend bool operator==(const Mobility&, const Mobility&) = default;
};

// Scores are counted in millionths.
inline constexpr int64_t kWholeScore = 1'000'000;

// Numbered as berth.v1.Workload.Moving.
enum class Moving : uint8_t { kOverlapping, kStopFirst, kNever };

struct WorkloadSpec {
  std::string name;
  std::shared_ptr<const ShapeSpec> shape;
  Labels labels;
  std::vector<std::pair<std::string, int64_t>> scores;  // Recommendations less costs, sorted by node.
  Moving moving = Moving::kOverlapping;
  std::string revision;
};

struct RouteSpec {
  std::string network;
  std::vector<std::string> links;

  friend bool operator==(const RouteSpec&, const RouteSpec&) = default;
};

struct FlowSpec {
  std::string name;
  uint32_t source = 0;  // Positions among the workloads.
  uint32_t target = 0;
  int64_t bandwidth = 0;
  Nanos max_delay = 0;
  RouteSpec route;
  std::optional<int64_t> route_bandwidth;
};

struct EnsembleSpec {
  std::string id;
  std::string application;
  std::string scope = "default";
  std::vector<WorkloadSpec> workloads;
  std::vector<FlowSpec> flows;
  int64_t move_penalty = kWholeScore / 5;
  std::string version;
};

struct LinkSpec {
  std::string name;
  std::string source;
  std::string target;
  std::optional<int64_t> bandwidth;
  Nanos delay = 0;
  std::string base_network;
  std::string base_link;

  friend bool operator==(const LinkSpec&, const LinkSpec&) = default;
};

struct NetworkSpec {
  std::string name;
  std::vector<LinkSpec> links;
  std::vector<std::vector<std::string>> paths;

  friend bool operator==(const NetworkSpec&, const NetworkSpec&) = default;
};

struct MigrationReport {
  // Numbered as berth.v1.MigrationReport.Step.
  enum class Step : uint8_t { kRequested, kUnderWay, kDone, kUndone };

  std::string id;
  Step step = Step::kRequested;
  std::string allocation;
  std::string to;
  std::string message;
  std::string from;
  Mobility mobility;
  bool claimed = false;
  std::string application;
  std::string scope = "default";
  NamedAmounts request;
};

// Applied in the order of its members.
struct MoveInputs {
  std::vector<NetworkSpec> networks;
  std::vector<std::string> removed_networks;
  std::vector<EnsembleSpec> ensembles;
  std::vector<std::string> removed_ensembles;
  std::vector<MigrationReport> reports;
};

}  // namespace berth
