#pragma once

#include <string>

#include "absl/time/time.h"
#include "k8shim/migration/move.h"

// What the steps of several phases share.
namespace berth::k8shim::migration {

inline bool Runs(const PodPtr& pod) { return pod != nullptr && pod->end_time == 0; }
inline bool IsReady(const PodPtr& pod) { return Runs(pod) && pod->bound() && pod->copy != nullptr && pod->copy->ready; }

// If it has not, the move is woken then.
bool HasCome(Move& move, absl::Time time);
bool IsOverdue(Move& move);
// That the phase has run out of time, and what it was waiting for.
std::string DescribeDelay(Move& move);
// For a move that has not committed: a failure, its deletion, the core's cancellation or its deadline. Empty if none.
std::string FindReasonToGiveUp(Move& move);

// Each of these is a step.
void Commit(Move& move, Status next);
// Sets Progress::deleted.
void DeletePod(Move& move, const PodName& pod, bool force = false);
// Sets Progress::evicted or, for a dry run, Progress::rehearsed.
void Evict(Move& move, const Pod& pod, bool dry_run);

// Sets the length of the pause, if one has begun and its length is not known yet.
void MeasurePause(const Move& move, Status& next);

struct Fence {
  bool passed = false;  // The pod certainly runs no more.
  std::string doubt;    // If more than its kubelet's word is needed, why and what.
};
// For a pod that has been told to end, and is null once its object is gone. Where the out-of-service taint or the user
// vouches for its end, this takes the step of removing the object, and gives no doubt.
Fence CheckFence(Move& move, const PodPtr& pod, const std::string& node);

}  // namespace berth::k8shim::migration
