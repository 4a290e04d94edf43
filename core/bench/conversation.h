#pragma once

#include <deque>
#include <string>

#include "absl/functional/function_ref.h"
#include "berth/v1/scheduler.pb.h"

namespace berth {

// Sends a core the snapshot, and then confirms its placements as a shim would. `answer` may add to each reply, and
// returns false once it has no more to say. The result is the stream's error, if any.
std::string Converse(const std::string& core, const std::deque<v1::Update>& snapshot,
                     absl::FunctionRef<bool(const v1::Decisions&, v1::Update& reply)> answer);

}  // namespace berth
