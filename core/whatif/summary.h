#pragma once

#include <string>

#include "core/whatif/question.h"

namespace berth::whatif {

// The answer in a few sentences, as in "Yes. Of the new work, 3 would start after evictions. 2 would be evicted."
[[nodiscard]] std::string Summarize(const Question& question, const Answer& answer);

}  // namespace berth::whatif
