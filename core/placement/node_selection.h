#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/constraints.h"
#include "core/model/inputs.h"
#include "core/model/refusal.h"

// The rules by which an ask chooses nodes. Pure; each returns nothing if the node passes.
namespace berth {

[[nodiscard]] std::optional<Refusal> CheckNodeAffinity(const Constraints& constraints, const NodeSpec& node);
[[nodiscard]] std::optional<Refusal> CheckNodeSelector(const Constraints& constraints, const NodeSpec& node);

[[nodiscard]] std::optional<Refusal> CheckNodeRequirements(const Constraints& constraints, const NodeSpec& node);

[[nodiscard]] bool Matches(const NodeTerm& term, const NodeSpec& node);
[[nodiscard]] bool MeetsAll(const std::vector<Requirement>& requirements, const Labels& labels);

// If the affinity can pass only nodes that it names: those names, sorted and distinct.
[[nodiscard]] std::optional<std::vector<std::string>> NamedNodes(const Constraints& constraints);

}  // namespace berth
