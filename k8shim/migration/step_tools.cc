#include "k8shim/migration/step_tools.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "k8shim/migration/fencing.h"
#include "k8shim/migration/requests.h"
#include "k8shim/preemption/requests.h"

namespace berth::k8shim::migration {
namespace {

constexpr absl::Duration kFencePoll = absl::Seconds(5);

}  // namespace

bool HasCome(Move& move, absl::Time time) {
  if (move.now() >= time) return true;
  move.Wake(time - move.now());
  return false;
}

bool IsOverdue(Move& move) { return HasCome(move, move.status().phase_time + move.context().settings.phase_timeout); }

std::string DescribeDelay(Move& move) {
  const std::string& problem = move.progress().problem;
  return absl::StrCat("The phase ", NameOf(move.status().phase), " took more than ",
                      absl::FormatDuration(move.context().settings.phase_timeout), ".", problem.empty() ? "" : " ",
                      problem);
}

std::string FindReasonToGiveUp(Move& move) {
  if (!move.progress().failure.empty()) return move.progress().failure;
  if (move.record().deleting) return "The Migration was deleted.";
  if (!move.memory().cancelled_because.empty()) return move.memory().cancelled_because;
  return IsOverdue(move) ? DescribeDelay(move) : "";
}

void Commit(Move& move, Status next) {
  next.committed = true;
  move.Store(std::move(next));
}

void DeletePod(Move& move, const PodName& pod, bool force) {
  move.Send(DeletePodRequest(move.record().space, pod, force), [&move, name = pod.name](const ApiResult& result) {
    // A conflict means that the name is another pod's by now.
    move.progress().deleted = result.ok() || result.code == http::kNotFound || result.code == http::kConflict;
    if (!move.progress().deleted)
      move.progress().problem = absl::StrCat("Pod ", name, " cannot be deleted: ", result.ToString());
    return move.progress().deleted;
  });
}

void Evict(Move& move, const Pod& pod, bool dry_run) {
  move.Send(EvictionRequest(pod, dry_run),
            [&move, dry_run, name = pod.name, sent = move.now()](const ApiResult& result) {
              Move::Progress& progress = move.progress();
              const EvictionOutcome outcome = ClassifyEviction(result);
              if (outcome == EvictionOutcome::kAccepted || outcome == EvictionOutcome::kGone) {
                (dry_run ? progress.rehearsed : progress.evicted) = true;
                if (!dry_run && move.status().method == Method::kStateful) move.memory().pause_start = sent;
                return true;
              }
              progress.caught_up = false;
              progress.problem = outcome == EvictionOutcome::kOverBudget
                                     ? absl::StrCat("A disruption budget does not allow pod ", name, " to be stopped.")
                                     : absl::StrCat("Pod ", name, " cannot be evicted: ", result.ToString());
              if (outcome == EvictionOutcome::kRefused) progress.failure = progress.problem;
              if (outcome == EvictionOutcome::kTryAgain && result.MayHaveCommitted() && !dry_run)
                progress.eviction_doubt_end = sent + kWriteTimeout + absl::Seconds(1);
              return false;
            });
}

void MeasurePause(const Move& move, Status& next) {
  if (!next.pause_time || next.pause) return;
  const absl::Duration length =
      move.memory().pause_end.value_or(move.now()) - move.memory().pause_start.value_or(*next.pause_time);
  next.pause = absl::Ceil(std::max(length, absl::ZeroDuration()), absl::Milliseconds(1));
}

Fence CheckFence(Move& move, const PodPtr& pod, const std::string& node) {
  const Cache& cache = move.context().cache;
  std::string trouble;
  if (pod != nullptr) {
    move.progress().last_seen = move.now();
    trouble = FindNodeTrouble(cache, node);
    if (trouble.empty()) return {};
    if (move.record().source_stopped || IsOutOfService(cache, node)) {
      if (!move.progress().deleted) DeletePod(move, {pod->name, pod->uid}, /*force=*/true);
      return {};
    }
  } else {
    trouble = FindReasonToFence(cache, node, move.progress().last_seen.value_or(move.status().phase_time), move.now());
    if (trouble.empty() || move.record().source_stopped) return {.passed = true};
    move.Wake(kFencePoll);
  }
  return {.doubt = absl::StrCat("The pod may still run, since ", trouble,
                                ". Once it is certain that it does not, give the node the taint "
                                "node.kubernetes.io/out-of-service, or set spec.sourceStopped of this Migration.")};
}

}  // namespace berth::k8shim::migration
