#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "core/whatif/future.h"
#include "core/whatif/question.h"

namespace berth::whatif {

// Cordons the question's nodes, and replaces their allocations by asks. Returns those allocations, by node and name,
// with the outcome kStays for the ones that it leaves and kWaits for the rest. Adds what is worth knowing to `notes`.
absl::StatusOr<std::vector<Fate>> Drain(const Question& question, Future& future, std::vector<std::string>& notes);

}  // namespace berth::whatif
