#pragma once

#include <array>

#include "core/model/state.h"

namespace berth {

// The largest ratio, over the resources that the queue uses, of its use to its guarantee. Where it has none, to the
// nearest maximum from itself upwards, and failing that to the cluster's capacity.
[[nodiscard]] double QueueShare(const State& state, QueueId id);

// How much waits in the queue, as one number that grows with each resource.
[[nodiscard]] double PendingWeight(const State& state, QueueId id);

// The largest ratios of an application's use to its queue's guarantee, or raw amounts where there is none, largest
// first.
using ApplicationShares = std::array<double, 4>;
[[nodiscard]] ApplicationShares SharesOf(const State& state, ApplicationId id);

}  // namespace berth
