#include "k8shim/migration/stop_steps.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "k8shim/migration/copy_steps.h"
#include "k8shim/migration/fencing.h"
#include "k8shim/migration/step_tools.h"

namespace berth::k8shim::migration {
namespace {

constexpr absl::Duration kCorePoll = absl::Milliseconds(250);

void OnEvicted(Move& move) {
  const Method method = move.status().method;
  Status next = move.Entering(method == Method::kEviction ? Phase::kReplacing : Phase::kStopping,
                              absl::StrCat("Pod ", move.status().source.name, " is being stopped."));
  if (method == Method::kStateful) next.pause_time = move.memory().pause_start.value_or(move.now());
  Commit(move, std::move(next));
}

std::string FindReasonToSpare(Move& move, const Pod& source) {
  const Method method = move.status().method;
  if (method == Method::kStateless && !Runs(move.FindTarget())) {
    return absl::StrCat("The new pod ", move.status().target.name, " has ended.");
  }
  if (method == Method::kEviction && !move.context().cache.IsMobile(source)) return "The pod may no longer be moved.";
  return FindReasonToGiveUp(move);
}

void AwaitExclusiveEnd(Move& move) {
  const Fence fence = CheckFence(move, move.FindSource(), move.status().from);
  if (fence.passed) {
    move.Enter(Phase::kStarting, absl::StrCat("The pod has stopped on node ", move.status().from, "."));
  } else if (!fence.doubt.empty() && move.status().phase != Phase::kFencing) {
    move.Enter(Phase::kFencing, fence.doubt);
  } else if (!fence.doubt.empty()) {
    move.progress().problem = fence.doubt;
    move.NoteProblem();
  }
}

}  // namespace

void EvictSource(Move& move) {
  const PodPtr source = move.FindSource();
  const Method method = move.status().method;
  Move::Progress& progress = move.progress();
  if (!Runs(source)) {
    OnEvicted(move);
    return;
  }
  if (progress.evicted) return;
  if (const std::string cause = FindReasonToSpare(move, *source); !cause.empty()) {
    if (HasCome(move, progress.eviction_doubt_end))
      move.Enter(method == Method::kStateless ? Phase::kUndoing : Phase::kUndone, cause);
    return;
  }
  const bool copy_unready = method == Method::kStateless && !IsReady(move.FindTarget());
  if (copy_unready) progress.problem = absl::StrCat("The new pod ", move.status().target.name, " is not ready.");
  if (move.NoteProblem() || copy_unready) return;
  if (method != Method::kStateless && !move.context().connected()) {
    // Without the core nothing holds the destination.
    move.Wake(kCorePoll);
  } else if (method == Method::kStateful && !progress.rehearsed) {
    RehearseCopy(move);
  } else {
    Evict(move, *source, /*dry_run=*/false);
  }
}

void AwaitSourceEnd(Move& move) {
  const Status& status = move.status();
  if (status.method == Method::kStateful) {
    AwaitExclusiveEnd(move);
    return;
  }
  const PodPtr source = move.FindSource();
  if (Runs(source)) {
    if (!move.progress().evicted && !move.NoteProblem()) Evict(move, *source, /*dry_run=*/false);
  } else if (source == nullptr && !move.progress().deleted) {
    // If it finished by itself, its object is still there.
    DeletePod(move, status.source);
  } else if (source == nullptr || !FindNodeTrouble(move.context().cache, status.from).empty() || IsOverdue(move)) {
    if (Runs(move.FindTarget())) {
      move.Enter(Phase::kSucceeded,
                 absl::StrCat("Pod ", status.target.name, " has taken over on node ", status.to, "."));
    } else {
      move.Enter(Phase::kFailed, absl::StrCat("The new pod ", status.target.name, " ended after the commit."));
    }
  }
}

void AwaitReplacement(Move& move) {
  const Status& status = move.status();
  const PodPtr source = move.FindSource();
  const PodPtr replacement = FindReplacement(move);
  // Some controllers wait until the source is gone, so its grace period does not count.
  std::optional<absl::Time>& last_seen = move.progress().last_seen;
  if (source != nullptr) last_seen = std::max(status.phase_time, absl::FromUnixNanos(source->end_time));
  const bool overdue = HasCome(move, last_seen.value_or(status.phase_time) + move.context().settings.phase_timeout);
  if (replacement != nullptr) {
    if (source != nullptr && !overdue && FindNodeTrouble(move.context().cache, status.from).empty()) return;
    Status next = move.Entering(Phase::kSucceeded,
                                absl::StrCat("Pod ", replacement->name, " has replaced it on node ", status.to, "."));
    next.target = {replacement->name, replacement->uid};
    move.Store(std::move(next));
  } else if (!move.memory().cancelled_because.empty()) {
    move.Enter(Phase::kFailed,
               absl::StrCat(move.memory().cancelled_because, " Its replacement goes wherever there is room."));
  } else if (overdue) {
    move.progress().problem =
        absl::StrCat("Its controller has made no like pod that was bound to node ", status.to, ".");
    move.Enter(Phase::kFailed, DescribeDelay(move));
  }
}

PodPtr FindReplacement(Move& move) {
  if (PodPtr known = move.FindTarget()) return known;
  const Status& status = move.status();
  std::vector<PodPtr> pods = move.context().cache.PodsWhere([&](const Pod& pod) {
    return pod.mobility != nullptr && pod.node == status.to && pod.mobility->owner == status.mobility.owner &&
           pod.uid != status.source.uid && !absl::c_linear_search(status.bystanders, pod.uid) &&
           !move.owner().IsTarget(pod.uid);
  });
  if (pods.empty()) return nullptr;
  SortBoundThenOldest(pods);
  move.memory().replacement_uid = pods.front()->uid;
  return pods.front();
}

}  // namespace berth::k8shim::migration
