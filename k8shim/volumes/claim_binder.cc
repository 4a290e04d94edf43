#include "k8shim/volumes/claim_binder.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/check.h"
#include "common/utf8.h"
#include "k8shim/translate/condition.h"

namespace berth::k8shim {
namespace {

constexpr int kMaxInFlight = 16;
constexpr absl::Duration kFirstRetry = absl::Milliseconds(200);
constexpr absl::Duration kLongestRetry = absl::Seconds(5);
constexpr absl::Duration kFirstPause = absl::Seconds(1);
constexpr absl::Duration kLongestPause = absl::Seconds(32);

}  // namespace

ClaimBinder::ClaimBinder(const Cache& cache, Storage& storage, ApiClient& api, Timers& timers, Listener& listener,
                         absl::Duration timeout, std::function<bool()> must_yield)
    : cache_(cache),
      storage_(storage),
      timers_(timers),
      listener_(listener),
      timeout_(timeout),
      lane_(api, timers, {.max_in_flight = kMaxInFlight, .must_yield = std::move(must_yield)}) {}

template <typename Task>
auto ClaimBinder::WhileCurrent(const Job& job, Task task) {
  return [this, uid = job.placement.uid, serial = job.serial, task = std::move(task)](const auto&... arguments) {
    const auto entry = jobs_.find(uid);
    if (entry != jobs_.end() && entry->second.serial == serial) task(entry->second, arguments...);
  };
}

void ClaimBinder::Add(Placement placement, const std::vector<Choice>& choices) {
  Check(NodeOf(placement.uid) == nullptr, "a pod's claims are bound for one placement at a time");
  Job& job = jobs_[placement.uid];
  job.placement = std::move(placement);
  job.steps.clear();
  for (const Choice& choice : choices) {
    storage_.Hold(choice);
    job.steps.push_back({.choice = choice});
  }
  Enter(job, Stage::kBinding);
  timers_.After(absl::ZeroDuration(), WhileCurrent(job, [this](Job& it) { Advance(it); }));
  timers_.After(kSlowAfter, WhileCurrent(job, [this](const Job& it) {
                  const Choice* slow = FindUnbound(it);
                  if (slow == nullptr) return;
                  std::string message = absl::StrCat("It holds room on node ", slow->node, " until the claim ",
                                                     slow->claim, " is bound.");
                  listener_.OnClaimsSlow(it.placement.uid, MakeCondition(kReasonWaiting, std::move(message)));
                }));
  timers_.After(timeout_, WhileCurrent(job, [this](Job& it) {
                  const Choice* late = FindUnbound(it);
                  if (late == nullptr) return;
                  Pause(
                      it, Stage::kTimedOut,
                      absl::StrCat("The claim ", late->claim, " was not bound within ", absl::FormatDuration(timeout_),
                                   ", so the pod gave back its room on node ", late->node, "."),
                      timeout_);
                }));
}

void ClaimBinder::Review(const std::string& uid) {
  const auto entry = jobs_.find(uid);
  if (entry == jobs_.end()) return;
  Job& job = entry->second;
  if (job.stage == Stage::kBinding) {
    Advance(job);
  } else if (job.stage == Stage::kTimedOut) {
    const auto failed = [this](const Step& step) { return ProgressOf(step).stage == Progress::Stage::kFailed; };
    if (FindUnbound(job) == nullptr || std::ranges::any_of(job.steps, failed)) Resume(job);
  }
}

void ClaimBinder::OnNodeGone(const std::string& name) {
  for (const auto& [uid, job] : jobs_) {
    if (job.placement.node != name) continue;
    timers_.After(absl::ZeroDuration(), WhileCurrent(job, [this](const Job& it) { Review(it.placement.uid); }));
  }
}

void ClaimBinder::Forget(absl::string_view uid) {
  const auto entry = jobs_.find(uid);
  if (entry == jobs_.end()) return;
  Enter(entry->second, Stage::kIdle);
  jobs_.erase(entry);
}

void ClaimBinder::ForgetFinished() {
  absl::erase_if(jobs_, [](const auto& entry) { return entry.second.stage == Stage::kFinished; });
}

const std::string* ClaimBinder::NodeOf(absl::string_view uid) const {
  const auto entry = jobs_.find(uid);
  if (entry == jobs_.end()) return nullptr;
  const Job& job = entry->second;
  return job.stage == Stage::kBinding || job.stage == Stage::kFinished ? &job.placement.node : nullptr;
}

std::shared_ptr<const Condition> ClaimBinder::PauseOf(absl::string_view uid) const {
  const auto entry = jobs_.find(uid);
  return entry == jobs_.end() ? nullptr : entry->second.pause;
}

void ClaimBinder::Enter(Job& job, Stage stage) {
  if (job.stage == Stage::kBinding) {
    for (const Step& step : job.steps) storage_.Drop(step.choice);
  }
  job.stage = stage;
  job.serial = ++last_serial_;
  job.pause = nullptr;
}

Progress ClaimBinder::ProgressOf(const Step& step) const {
  const Node* node = cache_.FindNode(step.choice.node);
  if (node != nullptr) return FindProgress(storage_, step.choice, *node, step.replaced_version);
  return {Progress::Stage::kFailed, absl::StrCat("was to be bound for node ", step.choice.node, ", which is gone")};
}

const Choice* ClaimBinder::FindUnbound(const Job& job) const {
  for (const Step& step : job.steps) {
    if (ProgressOf(step).stage != Progress::Stage::kBound) return &step.choice;
  }
  return nullptr;
}

void ClaimBinder::Advance(Job& job) {
  bool all_bound = true;
  for (size_t index = 0; index < job.steps.size(); ++index) {
    Step& step = job.steps[index];
    const Progress progress = ProgressOf(step);
    if (progress.stage == Progress::Stage::kFailed) {
      Fail(job, step.choice, progress.cause);
      return;
    }
    all_bound &= progress.stage == Progress::Stage::kBound;
    if (progress.stage != Progress::Stage::kUnwritten) {
      if (!step.replaced_version) step.replaced_version.emplace();
    } else if (!std::exchange(step.writing, true)) {
      lane_.Await(WhileCurrent(job, [this, index](Job& it) { Write(it, index); }));
    }
  }
  if (!all_bound) return;
  Enter(job, Stage::kFinished);
  listener_.OnClaimsBound(job.placement);
}

void ClaimBinder::Write(Job& job, size_t step) {
  const Progress progress = ProgressOf(job.steps[step]);
  if (progress.stage != Progress::Stage::kUnwritten) {
    job.steps[step].writing = false;
    Advance(job);
    return;
  }
  lane_.Send(ChoiceRequest(storage_, job.steps[step].choice),
             WhileCurrent(job, [this, step, version = progress.version](Job& it, const ApiResult& result) {
               OnWritten(it, step, version, result);
             }));
}

void ClaimBinder::OnWritten(Job& job, size_t step, const std::string& version, const ApiResult& result) {
  Step& written = job.steps[step];
  const BindOutcome outcome = ClassifyBind(result);
  if (outcome == BindOutcome::kBound) {
    written.replaced_version = version;
    Advance(job);
  } else if (outcome == BindOutcome::kRefused) {
    Fail(job, written.choice, absl::StrCat("could not be given a volume: ", RepairUtf8(result.ToString())));
  } else {
    // The write is conditional, so repeating it is safe. By then the watch may have shown how it ended.
    if (!written.backoff) written.backoff.emplace(kFirstRetry, kLongestRetry);
    timers_.After(written.backoff->Next(result.retry_after), WhileCurrent(job, [this, step](Job& it) {
                    it.steps[step].writing = false;
                    Advance(it);
                  }));
  }
}

void ClaimBinder::Fail(Job& job, const Choice& choice, const std::string& cause) {
  if (!job.backoff) job.backoff.emplace(kFirstPause, kLongestPause);
  Pause(job, Stage::kFailed, absl::StrCat("The claim ", choice.claim, " ", cause, "."),
        job.backoff->Next(std::nullopt));
}

void ClaimBinder::Pause(Job& job, Stage stage, std::string message, absl::Duration length) {
  Enter(job, stage);
  job.pause = MakeCondition(kReasonWaiting, std::move(message));
  timers_.After(length, WhileCurrent(job, [this](Job& it) { Resume(it); }));
  listener_.OnPauseChanged(job.placement.uid);
}

void ClaimBinder::Resume(Job& job) {
  Enter(job, Stage::kIdle);
  listener_.OnPauseChanged(job.placement.uid);
}

}  // namespace berth::k8shim
