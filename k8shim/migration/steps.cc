#include "k8shim/migration/steps.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "k8shim/migration/copy_steps.h"
#include "k8shim/migration/decision.h"
#include "k8shim/migration/handover_steps.h"
#include "k8shim/migration/requests.h"
#include "k8shim/migration/step_tools.h"
#include "k8shim/migration/stop_steps.h"

namespace berth::k8shim::migration {
namespace {

// Pods and Migrations come through separate watches.
constexpr absl::Duration kWatchLag = absl::Seconds(1);
constexpr const char* kHeldUp = " Undoing is held up: ";

// Nothing has been done to any pod yet. Returns whether that step was taken.
bool BeginOrDrop(Move& move) {
  const std::string& cancelled = move.memory().cancelled_because;
  if (!cancelled.empty()) {
    move.Enter(move.memory().decision ? Phase::kUndone : Phase::kRefused, cancelled);
  } else if (move.record().deleting) {
    move.Enter(Phase::kUndone, "The Migration was deleted.");
  } else if (!move.memory().decision) {
    return false;
  } else if (!move.record().has_finalizer()) {
    move.SetFinalizer(true);
  } else {
    move.Enter(move.outlook().phase, move.outlook().message);
  }
  return true;
}

void Admit(Move& move) {
  if (BeginOrDrop(move)) return;
  const Record& record = move.record();
  if (record.automatic) {
    move.Enter(Phase::kUndone, "Berth restarted before the move began.");
    return;
  }
  const PodPtr pod = move.context().cache.FindPodByName(record.space, record.pod);
  const std::string objection = FindRequestObjection(move.context(), pod.get());
  if (!objection.empty() && !HasCome(move, move.first_seen() + kWatchLag)) return;
  if (objection.empty() && !record.has_finalizer()) {
    move.SetFinalizer(true);
    return;
  }
  Status next = objection.empty()
                    ? move.Entering(Phase::kPending, "Berth is looking for room.")
                    : move.Entering(Phase::kRefused, absl::StrCat("Pod ", record.pod, " ", objection, "."));
  next.reason = kRequested;
  if (pod != nullptr) {
    next.source = {pod->name, pod->uid};
    next.from = pod->node;
  }
  if (objection.empty()) next.id = record.uid;
  move.Store(std::move(next));
}

void AwaitDecision(Move& move) {
  if (BeginOrDrop(move)) return;
  move.progress().problem = move.memory().waits_because;
  if (!Runs(move.FindSource())) {
    move.Enter(Phase::kUndone, "The pod ended before the move began.");
  } else if (const std::string cause = FindReasonToGiveUp(move); !cause.empty()) {
    move.Enter(Phase::kUndone, cause);
  } else {
    move.NoteProblem();
  }
}

void Undo(Move& move) {
  const std::string cause = move.status().message.substr(0, move.status().message.find(kHeldUp));
  const PodPtr target = move.FindTarget();
  if (move.status().method == Method::kStateless && !Runs(move.FindSource()) && Runs(target)) {
    Commit(move, move.Entering(Phase::kStopping, "The source has been stopped after all, so the copy stays."));
  } else if (!move.progress().problem.empty() && cause == move.status().message) {
    Status next = move.status();
    absl::StrAppend(&next.message, kHeldUp, std::exchange(move.progress().problem, ""));
    move.Store(std::move(next));
  } else if (!ResumeSource(move) && !RemoveCopy(move)) {
    Status next = move.Entering(Phase::kUndone, cause);
    MeasurePause(move, next);
    move.Store(std::move(next));
  }
}

void Retire(Move& move) {
  const Record& record = move.record();
  // A creation that got no answer may take effect after the move was undone.
  if (const PodPtr stray = move.FindTarget();
      move.status().phase == Phase::kUndone && Runs(stray) && stray->copy != nullptr && !move.progress().deleted) {
    DeletePod(move, {stray->name, stray->uid});
  } else if (record.has_finalizer()) {
    move.SetFinalizer(false);
  } else if (!record.deleting &&
             (move.memory().expired || HasCome(move, move.status().phase_time + move.context().settings.retention))) {
    move.Send(DeleteRecordRequest(record), [&move](const ApiResult& result) {
      if (result.ok() || result.code == http::kNotFound || result.code == http::kConflict) move.OnRemoved();
      return result.ok();
    });
  }
}

}  // namespace

void TakeStep(Move& move) {
  switch (move.status().phase) {
    case Phase::kNew:
      return Admit(move);
    case Phase::kPending:
      return AwaitDecision(move);
    case Phase::kStarting:
      return StartCopy(move);
    case Phase::kCopying:
      return CopyState(move);
    case Phase::kPausing:
      return PauseSource(move);
    case Phase::kSwitching:
      return SwitchOver(move);
    case Phase::kEvicting:
      return EvictSource(move);
    case Phase::kStopping:
    case Phase::kFencing:
      return AwaitSourceEnd(move);
    case Phase::kReplacing:
      return AwaitReplacement(move);
    case Phase::kUndoing:
      return Undo(move);
    case Phase::kSucceeded:
    case Phase::kUndone:
    case Phase::kRefused:
    case Phase::kFailed:
      return Retire(move);
  }
}

}  // namespace berth::k8shim::migration
