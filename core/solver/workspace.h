#pragma once

#include <memory>

#include "core/solver/delay_maps.h"
#include "core/solver/layout.h"
#include "core/solver/random.h"
#include "core/solver/router.h"

namespace berth::solver {

// What the stages of a search work on, one after another.
struct Workspace {
  explicit Workspace(const std::shared_ptr<const Instance>& built)
      : instance(built), layout(built), maps(built), router(built) {}

  // An allowance for moving routes that is in proportion to the size of the problem.
  [[nodiscard]] int64_t RouterPatience() const {
    return 2000 + 30 * int64_t{instance->flows()} + 4 * std::ssize(instance->problem->links);
  }

  std::shared_ptr<const Instance> instance;
  Layout layout;
  DelayMaps maps;
  Router router;
  Random random;
};

}  // namespace berth::solver
