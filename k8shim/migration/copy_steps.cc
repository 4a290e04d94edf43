#include "k8shim/migration/copy_steps.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "k8shim/migration/fencing.h"
#include "k8shim/migration/names.h"
#include "k8shim/migration/requests.h"
#include "k8shim/migration/step_tools.h"
#include "k8shim/translate/mobility.h"

namespace berth::k8shim::migration {
namespace {

// A copy that the watch has not shown by then may have failed at once.
constexpr absl::Duration kWatchLag = absl::Seconds(2);
constexpr const char* kWorkloadRemoved = "The workload has been removed.";

std::string CannotCreate(const ApiResult& result) {
  return absl::StrCat("The new pod cannot be created: ", result.ToString());
}

std::string CopyEnded(const Move& move) {
  return absl::StrCat("The new pod ", move.status().target.name, " has ended.");
}

// A pod that has finished is not in the cache, but keeps its name.
void InspectNamesake(Move& move) {
  move.Send(GetPodRequest(move.record().space, move.status().target.name), [&move](const ApiResult& result) {
    Move::Progress& progress = move.progress();
    progress.name_taken = false;
    if (!result.ok()) return result.code == http::kNotFound;
    const JsonDocument pod(result.body);
    const Json metadata = pod.root()["metadata"];
    const absl::string_view phase = pod.root()["status"]["phase"].Text();
    if (metadata["annotations"][kMadeByAnnotation].Text() != move.record().uid) {
      progress.problem = absl::StrCat("Another pod has the name ", move.status().target.name, ".");
    } else if (phase == "Failed" || phase == "Succeeded") {
      progress.failure = CopyEnded(move);
    }
    return false;
  });
}

void CreateCopy(Move& move) {
  const Status& status = move.status();
  Move::Progress& progress = move.progress();
  std::optional<Blueprint> blueprint = move.context().FindBlueprint(status.mobility);
  if (!blueprint) {
    progress.failure = kWorkloadRemoved;
    move.Wake();
  } else if (status.method == Method::kStateful && !progress.deleted) {
    // The source has stopped, but if it finished by itself its object is still there.
    DeletePod(move, status.source, /*force=*/true);
  } else if (progress.name_taken) {
    InspectNamesake(move);
  } else if (HasCome(move, progress.next_creation_time)) {
    const bool live = status.method == Method::kLive;
    // An edit since the decision must not make a standby that does not know that it is one.
    if (live) blueprint->quality = Quality::kLive;
    const CopyMarks marks = {.name = status.target.name, .migration_uid = move.record().uid, .standby = live};
    move.Send(CreatePodRequest(*blueprint, marks), [&move](const ApiResult& result) {
      if (result.ok()) {
        move.progress().problem.clear();
        move.progress().next_creation_time = move.now() + kWatchLag;
      } else if (result.code == http::kConflict) {
        move.progress().name_taken = true;
      } else {
        move.progress().problem = CannotCreate(result);
        if (IsMalformed(result)) move.progress().failure = move.progress().problem;
      }
      return result.ok();
    });
  }
}

void OnCopyReady(Move& move, const Pod& copy) {
  Status next;
  if (move.status().method == Method::kLive) {
    next = move.Entering(Phase::kCopying, absl::StrCat("The standby ", copy.name, " is copying the state."));
  } else if (move.status().method == Method::kStateless) {
    next = move.Entering(Phase::kEvicting, absl::StrCat("The new pod ", copy.name, " is ready."));
  } else {
    next = move.Entering(Phase::kSucceeded, absl::StrCat("The pod is ready on node ", copy.node, "."));
    MeasurePause(move, next);
  }
  next.to = copy.node;
  next.target.uid = copy.uid;
  move.Store(std::move(next));
}

bool IsOutdated(const Move& move, const Pod& copy) {
  const std::optional<Blueprint> blueprint = move.context().FindBlueprint(move.status().mobility);
  return blueprint && blueprint->revision != copy.mobility->revision;
}

// The room that is reserved is for the newest revision, so an older one might wait for ever.
bool WaitsInVain(const Move& move, const PodPtr& copy) {
  return copy != nullptr && !copy->bound() && copy->condition != nullptr && IsOutdated(move, *copy);
}

// Why a bound copy is not worth waiting for until the deadline. Empty if it is.
std::string FindReasonNotToWait(const Move& move, const Pod& copy) {
  // The paused source has the only state, so any standby will do.
  if (move.status().method == Method::kLive && move.status().committed) return "";
  if (IsOutdated(move, copy)) return "The workload has been changed again.";
  const std::string trouble = FindNodeTrouble(move.context().cache, copy.node);
  return trouble.empty() || !Runs(move.FindSource()) ? ""
                                                     : absl::StrCat("The new pod cannot start, since ", trouble, ".");
}

// Its UID is forgotten first, or its end would count as the move's failure.
void DiscardCopy(Move& move, const Pod& copy) {
  if (!move.status().target.uid.empty()) {
    Status next = move.status();
    next.target.uid.clear();
    next.message = "The workload has been changed, so the new pod is made again.";
    move.Store(std::move(next));
  } else if (HasCome(move, move.progress().next_creation_time)) {
    move.progress().next_creation_time = move.now() + kWatchLag;
    move.progress().problem.clear();
    DeletePod(move, {copy.name, copy.uid});
  }
}

// Returns whether it has taken that step.
bool GiveUpIfDue(Move& move) {
  const Status& status = move.status();
  const std::string& failure = move.progress().failure;
  const bool source_runs = Runs(move.FindSource());
  if (status.method == Method::kLive && status.committed) {
    // The paused source has the only state, so this waits for as long as that exists.
    if (source_runs && failure.empty()) return false;
    move.Enter(Phase::kSwitching, failure.empty() ? "The source has ended." : failure);
  } else if (status.method == Method::kLive && !source_runs) {
    move.Enter(Phase::kUndoing, "The source has ended.");
  } else if (source_runs) {
    const std::string cause = FindReasonToGiveUp(move);
    if (cause.empty()) return false;
    move.Enter(Phase::kUndoing, cause);
  } else {
    if (failure.empty() && !IsOverdue(move)) return false;
    move.Enter(Phase::kFailed, failure.empty() ? DescribeDelay(move) : failure);
  }
  return true;
}

}  // namespace

void StartCopy(Move& move) {
  const PodPtr copy = move.FindTarget();
  Move::Progress& progress = move.progress();
  if (copy != nullptr ? !Runs(copy) : !move.status().target.uid.empty()) progress.failure = CopyEnded(move);
  if (Runs(copy) && !copy->bound() && copy->condition != nullptr) {
    progress.problem = absl::StrCat("The new pod ", copy->name, " waits: ", copy->condition->message);
  } else if (Runs(copy) && copy->bound()) {
    progress.problem = absl::StrCat("The new pod ", copy->name, " is not ready yet.");
    if (progress.failure.empty() && !IsReady(copy)) progress.failure = FindReasonNotToWait(move, *copy);
  }
  if (IsReady(copy)) {
    OnCopyReady(move, *copy);
  } else if (GiveUpIfDue(move)) {
    return;
  } else if (WaitsInVain(move, copy)) {
    DiscardCopy(move, *copy);
  } else if (copy != nullptr && move.status().target.uid.empty()) {
    Status next = move.status();
    next.target.uid = copy->uid;
    next.message = absl::StrCat("The new pod ", copy->name, " has been created.");
    move.Store(std::move(next));
    // A start that takes a moment is no news.
    progress.last_note_time = move.now();
  } else if (!move.NoteProblem() && copy == nullptr) {
    CreateCopy(move);
  } else if (copy != nullptr) {
    // Nothing tells a move of an edit.
    move.Wake(kWatchLag);
  }
}

void RehearseCopy(Move& move) {
  const std::optional<Blueprint> blueprint = move.context().FindBlueprint(move.status().mobility);
  if (!blueprint) {
    move.progress().failure = kWorkloadRemoved;
    move.Wake();
    return;
  }
  ApiRequest request = CreatePodRequest(*blueprint, {.name = WithSuffix(blueprint->name, move.record().uid)});
  request.query.emplace_back("dryRun", "All");
  move.Send(std::move(request), [&move](const ApiResult& result) {
    // The source still counts against a quota, so such a refusal proves nothing.
    const bool over_quota =
        result.code == http::kForbidden && result.message.find("exceeded quota") != std::string::npos;
    move.progress().rehearsed = result.ok() || over_quota;
    if (move.progress().rehearsed) return true;
    move.progress().problem = CannotCreate(result);
    if (IsMalformed(result) || result.code == http::kForbidden) move.progress().failure = move.progress().problem;
    return false;
  });
}

bool RemoveCopy(Move& move) {
  const Status& status = move.status();
  if (status.method != Method::kStateless && status.method != Method::kLive) return false;
  if (!move.progress().deleted) {
    DeletePod(move, status.target);
    return true;
  }
  const PodPtr copy = move.FindTarget();
  return copy != nullptr && (!copy->bound() || FindNodeTrouble(move.context().cache, copy->node).empty()) &&
         !IsOverdue(move);
}

}  // namespace berth::k8shim::migration
