// The rules about other tasks once more, from the world alone and sharing no code with the engine's.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "core/sim/plain_rules.h"
#include "core/sim/world.h"

namespace berth::sim {

// What one waiting ask makes of the others. The world must outlive this and stay as it is.
class Neighbours {
 public:
  Neighbours(const World& world, const TaskSpec& ask, When when);

  [[nodiscard]] std::optional<Cause> ObstacleAnywhere() const;
  [[nodiscard]] std::optional<Cause> FirstObstacle(const NodeSpec& node) const;
  // Lower is preferred.
  [[nodiscard]] std::tuple<int64_t, int64_t> Penalty(const NodeSpec& node, bool packs) const;

 private:
  struct Other {
    const TaskSpec* task;
    const NodeSpec* node;  // Null if it is not declared.
    bool reserved = false;
  };

  [[nodiscard]] bool Selects(const AffinityTerm& term, const TaskSpec& owner, const TaskSpec& task) const;
  [[nodiscard]] std::optional<Cause> TokenObstacle(const NodeSpec& node) const;
  [[nodiscard]] std::optional<Cause> LimitObstacle(const NodeSpec& node) const;
  [[nodiscard]] std::optional<Cause> SpreadObstacle(const NodeSpec& node) const;
  [[nodiscard]] std::optional<Cause> AffinityObstacle(const NodeSpec& node) const;
  [[nodiscard]] std::optional<Cause> AntiAffinityObstacle(const NodeSpec& node) const;
  [[nodiscard]] std::optional<Cause> ReservationObstacle(const NodeSpec& node) const;
  // How many more the node's domain holds than the emptiest.
  [[nodiscard]] int64_t Skew(const Spread& spread, const std::vector<Spread>& together, const NodeSpec& node) const;

  const World& world_;
  const TaskSpec& ask_;
  const Relations& rules_;
  When when_;
  std::vector<Other> others_;
};

}  // namespace berth::sim
