#include "k8shim/preemption/evictor.h"

#include <algorithm>
#include <utility>

#include "common/logging.h"
#include "k8shim/preemption/requests.h"
#include "k8shim/translate/matching.h"

namespace berth::k8shim {
namespace {

constexpr absl::Duration kFirstRetry = absl::Milliseconds(200);
constexpr absl::Duration kLongestRetry = absl::Seconds(5);
// For the watch to show an eviction.
constexpr absl::Duration kLongestLag = absl::Seconds(10);
constexpr absl::Duration kLagPoll = absl::Milliseconds(20);

bool Runs(const PodPtr& pod) { return pod != nullptr && pod->end_time == 0; }

}  // namespace

void Evictor::Run::PassVictim() {
  ++next;
  tries = 0;
  may_have_evicted = false;
  backoff.reset();
}

Evictor::Evictor(const Cache& cache, const Nominator& nominator, Lane& lane, EventWriter& events, Timers& timers,
                 OnFailure on_failure)
    : cache_(cache),
      nominator_(nominator),
      lane_(lane),
      events_(events),
      timers_(timers),
      on_failure_(std::move(on_failure)) {}

void Evictor::Add(Plan plan) {
  DropPlanOf(plan.preemptor);
  for (const std::string& uid : plan.victims) {
    if (const PodPtr victim = cache_.FindPod(uid); victim != nullptr && victim->membership == nullptr) {
      Log(warnings_.LevelAt(timers_.Now()), "refused to evict pod %s/%s, which Berth did not place", victim->space,
          victim->name);
      on_failure_(plan.id, {.victim = uid});
      return;
    }
  }
  const Serial serial = ++last_serial_;
  Run& run = runs_[serial];
  run.plan = std::move(plan);
  run.dry = run.plan.victims.size() > 1;
  if (!run.plan.preemptor.empty()) by_preemptor_[run.plan.preemptor] = serial;
  timers_.After(kPlanLasts, [this, serial] { GiveUp(serial, {}); });
  run.started = nominator_.IsStored(run.plan.preemptor);
  if (run.started) Queue(serial);
}

void Evictor::OnNominationStored(const std::string& preemptor) {
  const auto plan = by_preemptor_.find(preemptor);
  if (plan != by_preemptor_.end() && !std::exchange(runs_.at(plan->second).started, true)) Queue(plan->second);
}

void Evictor::DropPlanOf(absl::string_view preemptor) {
  if (const auto plan = by_preemptor_.find(preemptor); plan != by_preemptor_.end()) GiveUp(plan->second, {});
}

void Evictor::Clear() {
  runs_.clear();
  by_preemptor_.clear();
}

Evictor::Run* Evictor::Find(Serial serial) {
  const auto run = runs_.find(serial);
  return run == runs_.end() ? nullptr : &run->second;
}

void Evictor::Queue(Serial serial) {
  lane_.Await([this, serial] { Step(serial); });
}

PodPtr Evictor::NextVictim(Run& run) {
  for (;; run.PassVictim()) {
    if (run.next == run.plan.victims.size()) {
      if (!std::exchange(run.dry, false)) return nullptr;
      run.next = 0;
    }
    PodPtr victim = cache_.FindPod(run.plan.victims[run.next]);
    if (Runs(victim)) return victim;
    if (victim != nullptr && run.may_have_evicted) Announce(*victim, run.plan.message);
  }
}

void Evictor::Step(Serial serial) {
  Run* run = Find(serial);
  if (run == nullptr || run->failure) return;
  const PodPtr victim = NextVictim(*run);
  if (victim == nullptr) {
    End(serial);
    return;
  }
  run->in_flight = true;
  lane_.Send(EvictionRequest(*victim, run->dry),
             [this, serial, victim, dry = run->dry, message = run->plan.message](const ApiResult& result) {
               // Also if the plan has meanwhile died with its stream.
               if (result.ok() && !dry) Announce(*victim, message);
               OnResult(serial, *victim, result);
             });
}

void Evictor::OnResult(Serial serial, const Pod& victim, const ApiResult& result) {
  using enum EvictionOutcome;
  Run* run = Find(serial);
  if (run == nullptr) return;
  run->in_flight = false;
  const EvictionOutcome outcome = ClassifyEviction(result);
  if (outcome == kAccepted && !run->dry) run->evicted.push_back(victim.uid);
  if (run->failure) {
    Report(serial, timers_.Now() + kLongestLag);
  } else if (outcome == kAccepted || outcome == kGone) {
    run->PassVictim();
    if (NextVictim(*run) == nullptr) {
      End(serial);
    } else {
      Queue(serial);
    }
  } else if (outcome == kTryAgain && ++run->tries < kMaxTries) {
    run->may_have_evicted |= !run->dry && result.MayHaveCommitted();
    if (!run->backoff) run->backoff.emplace(kFirstRetry, kLongestRetry);
    timers_.After(run->backoff->Next(result.retry_after), [this, serial] { Queue(serial); });
  } else {
    ++(outcome == kOverBudget ? counts_.over_budget : counts_.refused);
    Log(warnings_.LevelAt(timers_.Now()), "cannot evict pod %s/%s: %s", victim.space, victim.name, result.ToString());
    GiveUp(serial, {victim.uid, outcome == kOverBudget ? BudgetOf(victim) : ""});
  }
}

void Evictor::Announce(const Pod& victim, const std::string& message) {
  ++counts_.evicted;
  LogDebug("evicted pod %s/%s: %s", victim.space, victim.name, message);
  events_.Post({.kind = "Pod",
                .space = victim.space,
                .name = victim.name,
                .uid = victim.uid,
                .action = "Preempting",
                .reason = "Preempted",
                .note = message});
}

std::string Evictor::BudgetOf(const Pod& victim) const {
  for (const auto& [id, budget] : cache_.budgets()) {
    if (budget.space == victim.space && Matches(budget.selector, *victim.labels)) return id;
  }
  return "";
}

void Evictor::GiveUp(Serial serial, Failure failure) {
  Run* run = Find(serial);
  if (run == nullptr || run->failure) return;
  run->failure = std::move(failure);
  by_preemptor_.erase(run->plan.preemptor);
  if (!run->in_flight) Report(serial, timers_.Now() + kLongestLag);
}

void Evictor::Report(Serial serial, absl::Duration deadline) {
  const Run* run = Find(serial);
  if (run == nullptr) return;
  // The core must first hear that these are ending, or its next plan would stop others in their place.
  const auto unseen = [this](const std::string& uid) { return Runs(cache_.FindPod(uid)); };
  if (timers_.Now() < deadline && std::ranges::any_of(run->evicted, unseen)) {
    timers_.After(kLagPoll, [this, serial, deadline] { Report(serial, deadline); });
    return;
  }
  on_failure_(run->plan.id, run->failure.value_or(Failure()));
  runs_.erase(serial);
}

void Evictor::End(Serial serial) {
  by_preemptor_.erase(runs_.at(serial).plan.preemptor);
  runs_.erase(serial);
}

}  // namespace berth::k8shim
