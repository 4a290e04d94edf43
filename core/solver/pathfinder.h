#pragma once

#include <cstdint>
#include <memory>

#include "core/solver/delay_maps.h"
#include "core/solver/layout.h"
#include "core/solver/sweep.h"

namespace berth::solver {

// Finds the fastest route for one flow, within its delay, on which every link has some bandwidth left. Links that
// share a base are looked at one by one, so Layout::Take can still refuse the route.
class Pathfinder {
 public:
  explicit Pathfinder(std::shared_ptr<const Instance> instance) : instance_(std::move(instance)) {}

  // The flow needs a route. `grade` must leave in every link that has `bandwidth`.
  void Start(int32_t flow, int64_t bandwidth, int32_t grade);
  // Returns whether it has ended. The layout must not change meanwhile.
  bool Run(const Layout& layout, DelayMaps& maps, Effort& effort);
  // Empty if there is none.
  [[nodiscard]] const Route& route() const { return route_; }

 private:
  [[nodiscard]] bool Carries(const Layout& layout, const Route& route) const;
  void ConsiderListed(const Layout& layout, int64_t delay_to_beat, Effort& effort);

  std::shared_ptr<const Instance> instance_;
  int32_t flow_ = kNone;
  int64_t bandwidth_ = 0;
  int32_t grade_ = 0;
  bool detouring_ = false;
  Sweep sweep_;
  Route route_;
};

// Whether the flow's current route joins the hosts of its ends within its delay, by the rules of its network.
[[nodiscard]] bool CurrentRouteJoins(const Instance& instance, const Layout& layout, int32_t flow, Effort& effort);

}  // namespace berth::solver
