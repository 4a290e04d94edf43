#pragma once

#include "absl/status/statusor.h"
#include "core/engine/partition.h"
#include "core/whatif/question.h"

namespace berth::whatif {

// Answers by playing `copy` ahead with the question and, if anything would happen anyway, a second copy without it.
// That one is made in `spare`. Both are left in any state. The copy must be deciding. Deterministic, like the engine.
absl::StatusOr<Answer> Forecast(const Question& question, Partition& copy, Partition& spare, Nanos now,
                                int max_slices = kMaxSlices);

}  // namespace berth::whatif
