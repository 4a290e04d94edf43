#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/solver/workspace.h"

namespace berth::solver {

// Says what stands in the way of the layout, by trying to place a workload that it leaves out. The hosts are narrowed
// by room, then by each flow's delay; the best that remains is tried for bandwidth and with the Judge.
class Diagnosis {
 public:
  explicit Diagnosis(const std::shared_ptr<const Instance>& instance) : pathfinder_(instance) {}

  // Returns whether it has ended.
  bool Run(Workspace& space, Judge judge, Effort& effort);
  // Nothing if all could be placed after all, so that the layout is now feasible.
  [[nodiscard]] const std::optional<Obstacle>& obstacle() const { return obstacle_; }

 private:
  enum class Stage : uint8_t { kChoose, kDelay, kSurvey, kRoute, kBandwidth, kEnded };

  void Choose(Workspace& space, Judge judge, Effort& effort);
  void NarrowByRoom(const Workspace& space, Effort& effort);
  void NarrowByDelay(Workspace& space, Effort& effort);
  void Survey(Workspace& space, Effort& effort);
  void RouteFlows(Workspace& space, Effort& effort);
  void MeasureBandwidth(Workspace& space, Effort& effort);
  void ReportDelay(const Workspace& space, int64_t fastest);
  void Report(const Workspace& space, Obstacle obstacle);

  Stage stage_ = Stage::kChoose;
  int32_t workload_ = kNone;
  std::vector<Option> candidates_;
  size_t next_flow_ = 0;
  int32_t flow_ = kNone;

  int64_t fastest_here_ = 0;      // To the partner's host in the layout.
  int64_t fastest_anywhere_ = 0;  // Between any options of the two.
  size_t surveyed_ = 0;
  int64_t survey_effort_ = 0;

  Pathfinder pathfinder_;
  int64_t widest_ = 0;   // The most bandwidth that a route is known to have,
  int64_t at_most_ = 0;  // and the most that one may have.
  int64_t asked_ = 0;
  int32_t bottleneck_ = kNone;

  std::optional<Obstacle> obstacle_;
};

// For a workload none of whose options holds it. If one resource is to blame, it has the numbers.
Obstacle NoOption(const Instance& instance, int32_t workload);

}  // namespace berth::solver
