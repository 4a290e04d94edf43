#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/types/span.h"
#include "core/solver/pathfinder.h"
#include "core/solver/route_walk.h"

namespace berth::solver {

// Routes flows between placed workloads, moving other routes if it must.
//
// Each flow first takes its current route or else the fastest with room. One that finds none joins the contested
// flows, whose routes are tried in every combination on otherwise empty links; then the rest are fitted around them
// again. If the contested flows have no routes even alone, there is no routing.
class Router {
 public:
  enum class Outcome : uint8_t { kRouted, kImpossible, kGaveUp };

  explicit Router(const std::shared_ptr<const Instance>& instance) : instance_(instance), pathfinder_(instance) {}

  // `flows` include all that lack a route. `patience` is the effort allowed for moving other routes.
  void Start(absl::Span<const int32_t> flows, int64_t patience);
  // Returns whether it has ended. Whatever the outcome, flows that had a route still have one.
  bool Run(Layout& layout, DelayMaps& maps, Effort& effort);
  [[nodiscard]] Outcome outcome() const { return outcome_; }
  // The first flow that found no route.
  [[nodiscard]] int32_t stuck() const { return stuck_; }

 private:
  enum class Stage : uint8_t { kCurrent, kFastest, kContest, kEnded };
  // The routes tried for one contested flow: the fastest, then all others.
  struct Choice {
    RouteWalk walk;
    Route fastest;
  };

  void TakeCurrentRoutes(Layout& layout, Effort& effort);
  void RouteNext(Layout& layout, DelayMaps& maps, Effort& effort);
  void Contest(int32_t flow, Layout& layout, Effort& effort);
  void TryNextChoice(Layout& layout, DelayMaps& maps, Effort& effort);
  bool FindFastest(int32_t flow, const Layout& layout, DelayMaps& maps, Effort& effort);
  [[nodiscard]] bool LacksHeadroom(const Layout& layout, int32_t flow) const;
  void LiftAll(Layout& layout, Effort& effort) const;
  void RetakeSaved(Layout& layout, Effort& effort) const;
  void Fail(Outcome outcome, Layout& layout, Effort& effort);

  std::shared_ptr<const Instance> instance_;
  Pathfinder pathfinder_;
  bool finding_ = false;
  Stage stage_ = Stage::kEnded;
  Outcome outcome_ = Outcome::kRouted;
  int64_t patience_ = 0;
  int32_t stuck_ = kNone;
  std::vector<int32_t> waiting_;    // Last first.
  std::vector<int32_t> contested_;  // Newest first.
  std::vector<Choice> choices_;
  size_t settled_ = 0;        // How many contested flows hold a route.
  std::vector<Route> saved_;  // From before the first contest.
};

}  // namespace berth::solver
