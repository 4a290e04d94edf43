#include "k8shim/migration/handover_steps.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/json_writer.h"
#include "k8shim/migration/copy_steps.h"
#include "k8shim/migration/names.h"
#include "k8shim/migration/requests.h"
#include "k8shim/migration/secrets.h"
#include "k8shim/migration/step_tools.h"
#include "k8shim/translate/mobility.h"

namespace berth::k8shim::migration {
namespace {

constexpr absl::Duration kCallTimeout = absl::Seconds(5);
// Between two tries to get a committed move's state into a pod.
constexpr absl::Duration kStartOverAfter = absl::Seconds(1);
// So that a call which uses up the pause ends after its bound, by either clock.
constexpr absl::Duration kClockSlack = absl::Milliseconds(10);
constexpr int kStillWorking = 202;
constexpr size_t kMaxMarkBytes = 1024;

bool CanBeCalled(const PodPtr& pod) { return Runs(pod) && pod->copy != nullptr; }

HostPort AddressOf(const Pod& pod) { return {pod.copy->address, pod.copy->handover_port}; }

// `done` gets an answer of 200 or 202 with an empty problem, and any other with the problem set.
void CallPod(Move& move, const Pod& pod, absl::string_view verb, absl::Duration timeout, Move::Done done) {
  JsonWriter json;
  json.BeginObject().Key("migration").String(move.record().uid).Key("podUID").String(pod.uid);
  if (const PodPtr source = move.FindSource(); verb == "copy" || verb == "finish") {
    json.Key("source").BeginObject().Key("address").String(AddressOf(*source).ToString());
    json.Key("podUID").String(source->uid).EndObject();
  }
  if (verb == "finish") json.Key("mark").String(move.progress().mark.value_or(""));
  move.Call({.address = AddressOf(pod),
             .path = ApiPath({"berth", "v1", verb}),
             .secret = move.memory().secret,
             .body = json.EndObject().Take(),
             .timeout = timeout},
            [&move, done = std::move(done),
             call = absl::StrCat("The call \"", verb, "\" to pod ", pod.name)](const ApiResult& result) {
              const bool understood = result.code == http::kOk || result.code == kStillWorking;
              move.progress().problem = understood ? "" : absl::StrCat(call, " failed: ", result.ToString());
              return done(result);
            });
}

// Returns whether it has taken that step.
bool FetchSecretIfUnknown(Move& move) {
  if (!move.memory().secret.empty()) return false;
  const Mobility& mobility = move.status().mobility;
  const std::string name = SecretName(mobility.ensemble, mobility.workload);
  move.Send(GetSecretRequest(move.record().space, name), [&move, name](const ApiResult& result) {
    if (result.ok()) move.memory().secret = ReadSecret(JsonDocument(result.body).root());
    if (!move.memory().secret.empty()) return true;
    move.progress().problem = absl::StrCat(
        "Secret ", name,
        " cannot be read: ", result.ok() ? "no Application owns it, or its value is not a token" : result.ToString());
    return false;
  });
  return true;
}

std::string FindMissingPod(const Move& move) {
  if (!CanBeCalled(move.FindSource())) return "The source has ended.";
  if (!CanBeCalled(move.FindTarget())) return absl::StrCat("The standby ", move.status().target.name, " has ended.");
  return "";
}

void BeginPause(Move& move) {
  Status next = move.Entering(Phase::kPausing, "The source is pausing its writes.");
  if (!next.pause_time) next.pause_time = move.now();
  move.Store(std::move(next), [&move](const ApiResult& result) {
    move.progress().owns_pause = result.ok() && move.status().phase == Phase::kPausing && !move.status().committed;
  });
}

void FinishCopy(Move& move, absl::Duration timeout) {
  const auto on_failure = [&move](const ApiResult& result) {
    if (move.status().committed || result.code == kStillWorking) return false;
    move.progress().failure = move.progress().problem;
    return true;
  };
  if (move.progress().mark) {
    CallPod(move, *move.FindTarget(), "finish", timeout, [&move, on_failure](const ApiResult& result) {
      move.progress().caught_up = result.code == http::kOk;
      return move.progress().caught_up || on_failure(result);
    });
    return;
  }
  CallPod(move, *move.FindSource(), "pause", timeout, [&move, on_failure](const ApiResult& result) {
    if (result.code != http::kOk) return on_failure(result);
    std::string mark = JsonDocument(result.body).root()["mark"].String();
    if (mark.size() <= kMaxMarkBytes) {
      move.progress().mark = std::move(mark);
      return true;
    }
    move.progress().problem = absl::StrCat("The source's mark is longer than ", kMaxMarkBytes, " bytes.");
    return on_failure(result);
  });
}

void CallResume(Move& move, const Pod& source, bool retry) {
  CallPod(move, source, "resume", kCallTimeout, [&move, retry](const ApiResult& result) {
    if (result.code == http::kOk && !move.memory().pause_end) move.memory().pause_end = move.now();
    move.progress().resumed = result.code == http::kOk || !retry;
    return move.progress().resumed;
  });
}

void AbandonPause(Move& move, const std::string& cause) {
  Move::Progress& progress = move.progress();
  progress.failure = cause;
  // While no commit can be on its way, the source need not wait for the API server.
  const PodPtr source = move.FindSource();
  if (progress.owns_pause && !progress.may_have_committed && !progress.resumed) {
    if (CanBeCalled(source) && move.memory().pause_start) {
      CallResume(move, *source, /*retry=*/!move.context().may_write());
      return;
    }
    progress.resumed = true;
  }
  move.Enter(Phase::kUndoing, cause);
}

void CommitHandover(Move& move) {
  Status next = move.Entering(Phase::kSwitching, absl::StrCat("Pod ", move.status().target.name, " is taking over."));
  next.committed = true;
  move.Store(std::move(next), [&move](const ApiResult& result) {
    if (move.status().phase == Phase::kPausing && (result.ok() || result.MayHaveCommitted()))
      move.progress().may_have_committed = true;
  });
}

void SetRole(Move& move, const Pod& pod, absl::string_view role, bool Move::Progress::* done) {
  move.Send(RoleRequest(pod, role), [&move, done, name = pod.name](const ApiResult& result) {
    move.progress().*done = result.ok();
    if (!result.ok()) {
      move.progress().problem = absl::StrCat("Pod ", name, " cannot be labelled: ", result.ToString());
    } else if (!move.memory().pause_end) {
      move.memory().pause_end = move.now();
    }
    return result.ok();
  });
}

// The source stays paused, and a new standby copies from it.
void ReplaceLostTarget(Move& move) {
  const PodPtr target = move.FindTarget();
  if (!Runs(move.FindSource())) {
    if (!RemoveCopy(move)) move.Enter(Phase::kFailed, "The source ended before any pod could take over from it.");
    return;
  }
  if (target == nullptr || target->bound()) {
    const Fence fence = CheckFence(move, target, move.status().to);
    if (!fence.passed) {
      move.progress().problem = fence.doubt;
      move.NoteProblem();
      return;
    }
  }
  if (RemoveCopy(move) || !HasCome(move, move.status().phase_time + kStartOverAfter)) return;
  Status next = move.Entering(
      Phase::kStarting, absl::StrCat("Pod ", move.status().target.name, " has ended, so another will take over."));
  const std::optional<Blueprint> blueprint = move.context().FindBlueprint(next.mobility);
  if (!blueprint) {
    move.Enter(Phase::kStopping, "The workload has been removed.");
    return;
  }
  next.target = {.name = WithSuffix(blueprint->name, absl::StrCat(move.record().uid, move.record().version))};
  move.Store(std::move(next));
}

}  // namespace

void CopyState(Move& move) {
  const bool committed = move.status().committed;
  std::string cause = FindMissingPod(move);
  if (cause.empty() && !committed) cause = FindReasonToGiveUp(move);
  if (!cause.empty()) {
    move.Enter(committed ? Phase::kSwitching : Phase::kUndoing, cause);
    return;
  }
  Move::Progress& progress = move.progress();
  if (move.NoteProblem() || FetchSecretIfUnknown(move)) return;
  if (!progress.caught_up) {
    CallPod(move, *move.FindTarget(), "copy", kCallTimeout, [&move](const ApiResult& result) {
      move.progress().caught_up = result.code == http::kOk;
      if (result.code > kStillWorking && result.code < http::kServerError)
        move.progress().failure = move.progress().problem;
      return move.progress().caught_up;
    });
  } else if (!committed && !progress.rehearsed) {
    // After the commit the source is out of service, whatever a budget says.
    Evict(move, *move.FindSource(), /*dry_run=*/true);
  } else if (IsReady(move.FindTarget())) {
    BeginPause(move);
  } else {
    progress.caught_up = progress.rehearsed = false;
  }
}

void PauseSource(Move& move) {
  Move::Progress& progress = move.progress();
  std::string cause = FindMissingPod(move);
  if (move.status().committed) {
    if (!cause.empty() || progress.caught_up) {
      CommitHandover(move);
    } else if (!move.NoteProblem() && !FetchSecretIfUnknown(move)) {
      FinishCopy(move, kCallTimeout);
    }
    return;
  }
  if (!progress.failure.empty()) cause = progress.failure;
  if (cause.empty()) cause = FindReasonToGiveUp(move);
  if (cause.empty() && !progress.owns_pause) cause = "Berth lost track of the pause, as when it restarts.";
  const absl::Duration bound = move.context().settings.max_pause;
  std::optional<absl::Time>& start = move.memory().pause_start;
  if (cause.empty() && !start) start = move.now();
  const bool too_long = start && progress.owns_pause && HasCome(move, *start + bound);
  if (too_long && !progress.resumed && (cause.empty() || cause == progress.problem)) {
    cause =
        absl::StrCat("The pause took more than ", absl::FormatDuration(bound), ".", cause.empty() ? "" : " ", cause);
  }
  if (!cause.empty()) {
    AbandonPause(move, cause);
  } else if (progress.caught_up) {
    CommitHandover(move);
  } else {
    FinishCopy(move, *start + bound - move.now() + kClockSlack);
  }
}

void SwitchOver(Move& move) {
  const PodPtr source = move.FindSource();
  const PodPtr target = move.FindTarget();
  Move::Progress& progress = move.progress();
  if (!CanBeCalled(target) || (!progress.failure.empty() && !Runs(source))) {
    ReplaceLostTarget(move);
  } else if (!progress.failure.empty()) {
    if (HasCome(move, move.status().phase_time + kStartOverAfter)) move.Enter(Phase::kCopying, progress.failure);
  } else if (move.NoteProblem() || FetchSecretIfUnknown(move)) {
    return;
  } else if (!progress.activated) {
    CallPod(move, *target, "activate", kCallTimeout, [&move](const ApiResult& result) {
      move.progress().activated = result.code == http::kOk;
      // It has lost what it copied.
      if (result.code == http::kConflict) move.progress().failure = move.progress().problem;
      return move.progress().activated;
    });
  } else if (!progress.target_labelled) {
    SetRole(move, *target, kActiveRole, &Move::Progress::target_labelled);
  } else if (Runs(source) && !progress.source_labelled) {
    SetRole(move, *source, kRetiredRole, &Move::Progress::source_labelled);
  } else {
    Status next = move.Entering(Phase::kStopping, absl::StrCat("Pod ", target->name, " is active."));
    MeasurePause(move, next);
    move.Store(std::move(next));
  }
}

bool ResumeSource(Move& move) {
  const PodPtr source = move.FindSource();
  const bool may_be_paused = move.status().method == Method::kLive && move.status().pause_time;
  if (!may_be_paused || move.progress().resumed || !CanBeCalled(source)) return false;
  if (!FetchSecretIfUnknown(move)) CallResume(move, *source, /*retry=*/true);
  return true;
}

}  // namespace berth::k8shim::migration
