#pragma once

#include <cstdint>
#include <vector>

#include "core/solver/delay_maps.h"
#include "core/solver/layout.h"

namespace berth::solver {

// Visits every route of one flow within its delay: listed paths, then simple paths whose links each have room.
class RouteWalk {
 public:
  explicit RouteWalk(int32_t flow) : flow_(flow) {}

  // Returns false if the effort ran out first. The layout must be the same in every call, with both ends on vertices.
  bool Next(const Instance& instance, const Layout& layout, DelayMaps& maps, Effort& effort);
  // Empty after the last.
  [[nodiscard]] const Route& route() const { return route_; }

 private:
  struct Stop {
    int32_t port = kNone;
    int32_t link = kNone;  // That led here.
    int64_t delay = 0;
    size_t next_arc = 0;
  };

  int32_t flow_;
  size_t next_listed_ = 0;
  size_t next_port_ = 0;
  std::vector<Stop> stops_;
  Route route_;
};

}  // namespace berth::solver
