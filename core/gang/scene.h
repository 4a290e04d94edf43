#pragma once

#include "core/model/effort.h"
#include "core/model/state.h"
#include "core/placement/node_finder.h"

namespace berth {

// What a search for a gang's room works on. Each leaves the state and the finder as they were.
struct Scene {
  State& state;
  NodeFinder& finder;
  Effort& effort;
};

}  // namespace berth
