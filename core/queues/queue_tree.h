#pragma once

#include "absl/strings/string_view.h"
#include "core/model/state.h"

// Makes and removes queues: a root, and below it one leaf for each namespace that has an application.
namespace berth {

void CreateRootQueue(State& state);

// Puts the application, which must be in no queue, into its namespace's.
void JoinQueue(State& state, ApplicationId application);

// Takes the application out of its queue, which goes with its last one. Its tasks must not be counted there.
void LeaveQueue(State& state, ApplicationId application);

// The largest fraction of any resource of the cluster that the queue uses.
[[nodiscard]] double DominantShare(const State& state, QueueId queue);

}  // namespace berth
