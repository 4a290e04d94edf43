#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "core/model/state.h"

namespace berth {

// Which of the nodes that fit is chosen.
struct NodeOrder {
  enum class Policy : uint8_t { kSpread, kBinPack };

  Policy policy = Policy::kSpread;
  // A node's load is the weighted mean of used/capacity, over those of these resources that it has.
  std::vector<std::pair<std::string, double>> weights = {{"cpu", 1}, {"memory", 1}};

  friend bool operator==(const NodeOrder&, const NodeOrder&) = default;
};

// Lower goes first, and names break ties.
struct NodeRank {
  double load = 0;
  // Among equal loads the number of tasks decides, so that tasks which request nothing spread too.
  int64_t tasks = 0;

  friend std::partial_ordering operator<=>(const NodeRank&, const NodeRank&) = default;
};

[[nodiscard]] NodeRank RankOf(const State& state, const NodeOrder& order, NodeId id);

}  // namespace berth
