#pragma once

#include "absl/status/status.h"
#include "core/config/config.h"

namespace berth {

// Sets `matches_expression`, if the filter has an expression. The error says what is wrong with that.
absl::Status CompileExpression(NameFilter& filter);

}  // namespace berth
