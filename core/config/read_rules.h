#pragma once

#include <cstddef>
#include <vector>

#include "core/config/config.h"
#include "core/config/field.h"

namespace berth {

// In one file, counting parent rules.
inline constexpr size_t kMaxPlacementRules = 2000;
inline constexpr size_t kMaxExpressionLength = 4096;

// Reads `placementrules` and checks their fixed paths against the queues. Adds the rules that it reads to `count`.
std::vector<PlacementRule> ReadRules(const Field& field, const QueueConfig& root, size_t& count);

}  // namespace berth
