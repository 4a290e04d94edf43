#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/config/field.h"
#include "core/model/resources.h"

namespace berth {

inline constexpr size_t kMaxResourcesPerMap = 256;

// A map of quantities, by the engine's names. Keeps zeros.
NamedAmounts ReadAmounts(const Field& field);
std::vector<std::pair<std::string, double>> ReadWeights(const Field& field);

bool IsAllZero(const NamedAmounts& amounts);
std::optional<int64_t> AmountOf(const NamedAmounts& amounts, absl::string_view resource);

// The first resource that both name and `amounts` has more of, as "vcore 11 is above 10".
std::optional<std::string> FirstExcess(const NamedAmounts& amounts, const NamedAmounts& bound);

}  // namespace berth
