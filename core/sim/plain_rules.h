#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "core/model/inputs.h"
#include "core/model/refusal.h"

// The rules once more, written for plainness and sharing no code with the engine's.
namespace berth::sim {

using Amounts = std::map<std::string, Sum>;
using Cause = std::pair<Rule, std::string>;

Sum AmountOf(const Amounts& amounts, const std::string& resource);
void AddAmounts(Amounts& sum, const NamedAmounts& amounts);

bool AllHold(const std::vector<Requirement>& tests, const Labels& labels);
std::optional<Cause> SelectionObstacle(const Constraints& rules, const NodeSpec& node);
std::optional<Cause> TaintObstacle(const Constraints& rules, const NodeSpec& node);
// Lower is preferred.
std::pair<int, int> PlainTier(const Constraints& rules, const NodeSpec& node);

// The first reason for which a node with this much in use refuses the shape.
std::optional<Cause> FirstObstacle(const ShapeSpec& shape, const NodeSpec& node, const Amounts& used);

}  // namespace berth::sim
