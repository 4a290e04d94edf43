#pragma once

#include <vector>

#include "core/journal/entries.h"

namespace berth::journal {

// What a shim would tell a new engine about the partition. It lacks what only the engine knows, such as pauses,
// attempts and finished applications, and also the migrations under way.
[[nodiscard]] std::vector<Input> FactsOf(const Partition& partition);

}  // namespace berth::journal
