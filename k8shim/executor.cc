#include "k8shim/executor.h"

#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "berth/v1/scheduler.pb.h"
#include "common/logging.h"
#include "k8shim/binding/recheck.h"
#include "k8shim/conditions/cause.h"
#include "k8shim/gangs/protocol.h"
#include "k8shim/translate/condition.h"
#include "k8shim/translate/gang_marks.h"
#include "k8shim/volumes/needs.h"

namespace berth::k8shim {

void Executor::Apply(const v1::Decisions& decisions) {
  for (const v1::Rejection& rejection : decisions.rejections()) Apply(rejection);
  for (const v1::ConfigurationResult& result : decisions.configuration_results()) parts_.configurator.OnResult(result);
  if (!parts_.dry_run) {
    for (const v1::Reservation& reservation : decisions.reservations()) Apply(reservation);
    for (const v1::Disruption& disruption : decisions.disruptions()) Apply(disruption);
    for (const v1::Waiting& waiting : decisions.waiting()) Apply(waiting);
    for (const v1::Placement& placement : decisions.placements()) Apply(placement);
  }
  for (const v1::GangStatus& status : decisions.gangs()) Apply(status);
}

void Executor::DropUnsent() {
  parts_.evictor.Clear();
  parts_.binder.ForgetUnsent();
  parts_.claim_binder.ForgetFinished();
  for (const PodPtr& pod : parts_.cache.Pods()) {
    if (mirror_.AwaitsDecision(pod->uid)) parts_.explainer.Suspend(pod->uid);
  }
}

std::string Executor::FindOtherObjection(const Pod& pod, const Node& node) const {
  if (pod.obstacle != nullptr) return "the pod may no longer be placed";
  const std::string objection = parts_.rivals.FindObjection(pod, node);
  return objection.empty() ? FindVolumeObjection(parts_.volumes.storage(), pod, node) : objection;
}

void Executor::OnBound(const Placement& placement) {
  LogDebug("bound pod %s to node %s", placement.uid, placement.node);
  parts_.explainer.Withdraw(placement.uid);
  if (parts_.feed && parts_.feed->IsAsk(placement.uid)) parts_.feed->Confirm(placement.uid, placement.attempt);
}

void Executor::OnBindFailed(const Placement& placement, const Binder::Failure& failure) {
  const std::string& uid = placement.uid;
  LogDebug("did not bind pod %s to node %s: %s", uid, placement.node, failure.reason);
  if (parts_.feed && parts_.feed->IsAsk(uid)) {
    const bool outdated = failure.outdated && mirror_.CountOutdatedPlacement(uid) <= kMaxOutdatedPlacements;
    parts_.feed->Fail(uid, placement.attempt, failure.reason, outdated);
  }
  parts_.claim_binder.Forget(uid);
  parts_.explainer.Withdraw(uid);
  const PodPtr pod = parts_.cache.FindPod(uid);
  mirror_.Reserve(*pod, "");
  mirror_.Reconcile(pod);
}

void Executor::OnBindStalled(const Placement& placement, const std::string& reason) {
  // As an allocation it keeps its room without counting against the limit of unconfirmed placements.
  mirror_.SendAllocation(parts_.cache.FindPod(placement.uid), placement.node);
  parts_.explainer.Tell(placement.uid,
                        MakeCondition(kReasonWaiting, absl::StrCat("The binding to node ", placement.node,
                                                                   " is being retried after: ", reason)));
}

void Executor::OnClaimsBound(const Placement& placement) {
  parts_.explainer.Withdraw(placement.uid);
  parts_.binder.Add(placement);
}

void Executor::OnClaimsSlow(const std::string& uid, std::shared_ptr<const Condition> condition) {
  parts_.explainer.Tell(uid, std::move(condition));
}

void Executor::OnPauseChanged(const std::string& uid) { mirror_.Reconcile(parts_.cache.FindPod(uid)); }

void Executor::Apply(const v1::Reservation& reservation) {
  if (mirror_.AwaitsDecision(reservation.ask_id()))
    mirror_.Reserve(*parts_.cache.FindPod(reservation.ask_id()), reservation.node());
}

void Executor::Apply(const v1::Disruption& disruption) {
  if (!parts_.feed) return;
  const std::string& uid = disruption.ask_id();
  const Gang* gang = parts_.gangs.Find(disruption.gang());
  const bool gang_waits = gang != nullptr && gang->spec != nullptr && gang->status.state == GangStatus::State::kWaiting;
  if ((!disruption.gang().empty() && !gang_waits) ||
      (!uid.empty() && (!mirror_.AwaitsDecision(uid) || parts_.nominator.NodeOf(*parts_.cache.FindPod(uid)).empty()))) {
    parts_.feed->FailDisruption(disruption.id(), "", "");
    return;
  }
  parts_.evictor.Add({disruption.id(),
                      uid.empty() ? disruption.gang() : uid,
                      {disruption.victim_ids().begin(), disruption.victim_ids().end()},
                      disruption.message()});
}

void Executor::Apply(const v1::Placement& placement) {
  const std::string& uid = placement.ask_id();
  // Otherwise a release or an allocation is on its way, and answers it.
  if (!parts_.feed || !parts_.feed->IsAsk(uid)) return;
  if (const std::string* node = parts_.binder.SentNode(uid)) {
    // The pod was withdrawn and asked for again, and the earlier of its two placements is already under way.
    mirror_.SendAllocation(parts_.cache.FindPod(uid), *node);
    return;
  }
  if (const PodPtr pod = parts_.cache.FindPod(uid); parts_.IsBoundOutside(*pod)) {
    NoteGangStart(placement);
    parts_.outside_binder->OnPlaced(pod, placement.node());
    return;
  }
  parts_.explainer.Withdraw(uid);
  parts_.nominator.Suspend(uid);
  parts_.evictor.DropPlanOf(uid);
  const Applications::Application* application = parts_.applications.Find(placement.application());
  CarryOut({.uid = uid,
            .node = placement.node(),
            .attempt = placement.attempt(),
            .application = placement.application(),
            .queue = placement.queue(),
            .user = placement.user(),
            .groups = parts_.feed->applications().NotePlacement(placement.application(), placement.user()),
            .originator = application == nullptr ? "" : application->originator(),
            .gang_start = NoteGangStart(placement)});
}

void Executor::Apply(const v1::Waiting& waiting) {
  const bool gang_unknown = !waiting.refusals().empty() && waiting.refusals(0).rule() == v1::Refusal::GANG_UNKNOWN;
  const Gang* gang = gang_unknown ? parts_.gangs.Find(waiting.refusals(0).subject()) : nullptr;
  const auto condition = gang != nullptr && gang->rejection != nullptr ? gang->rejection : ToCondition(waiting);
  for (const std::string& uid : waiting.ask_ids()) {
    if (mirror_.AwaitsDecision(uid)) parts_.explainer.Tell(uid, condition, waiting.repeats());
  }
}

void Executor::Apply(const v1::Rejection& rejection) {
  if (!parts_.feed) return;
  const std::string& id = rejection.id();
  if (rejection.kind() == v1::Rejection::ASK) {
    if (!mirror_.AwaitsDecision(id)) return;
    mirror_.Reserve(*parts_.cache.FindPod(id), "");
    const absl::string_view of_shape = parts_.feed->ShapeRejection(id);
    parts_.explainer.Tell(
        id, MakeCondition(kReasonRejected, absl::StrCat("Berth cannot accept this pod: ",
                                                        of_shape.empty() ? rejection.reason() : of_shape)));
  } else if (uint64_t shape_id = 0; rejection.kind() == v1::Rejection::SHAPE && absl::SimpleAtoi(id, &shape_id)) {
    parts_.feed->NoteRejectedShape(shape_id, rejection.reason());
  } else if (rejection.kind() == v1::Rejection::GANG) {
    parts_.gangs.OnRejected(id, rejection.reason());
    const Gang* gang = parts_.gangs.Find(id);
    if (gang == nullptr || gang->rejection == nullptr) return;
    for (const PodPtr& pod : gang->members) {
      if (mirror_.AwaitsDecision(pod->uid)) parts_.explainer.Tell(pod->uid, gang->rejection);
    }
  } else {
    if (rejection.kind() == v1::Rejection::NODE) parts_.node_events.OnRejected(id, rejection.reason());
    Log(rejection_warnings_.LevelAt(timers_.Now()), "the core rejected %s %s: %s",
        v1::Rejection::Kind_Name(rejection.kind()), id, rejection.reason());
  }
}

void Executor::Apply(const v1::GangStatus& status) {
  if (status.state() != v1::GangStatus::WAITING) parts_.evictor.DropPlanOf(status.id());
  parts_.gangs.OnStatus(status.id(), FromGangStatus(status));
}

std::string Executor::NoteGangStart(const v1::Placement& placement) {
  const Gang* gang = parts_.gangs.GangOf(*parts_.cache.FindPod(placement.ask_id()));
  if (gang == nullptr) return "";
  parts_.gangs.OnPlacement(gang->id, placement.gang_start_time());
  return placement.gang_start_time() == 0 ? std::string(kDissolved) : absl::StrCat(placement.gang_start_time());
}

void Executor::CarryOut(Placement placement) {
  const PodPtr pod = parts_.cache.FindPod(placement.uid);
  if (pod->claims.empty()) {
    parts_.binder.Add(std::move(placement));
    return;
  }
  parts_.binder.Forget(pod->uid);
  // A volume made for the wrong node stays there, so the node is checked before that too.
  const Node* node = parts_.cache.FindNode(placement.node);
  VolumePlan plan{.objection = FindObjection(*pod, placement.node, parts_.cache, Ledger())};
  if (plan.objection.empty()) plan.objection = parts_.rivals.FindObjection(*pod, *node);
  if (plan.objection.empty()) plan = PlanVolumes(parts_.volumes.storage(), *pod, *node);
  if (!plan.objection.empty()) {
    parts_.binder.NoteOutdated();
    // The core must know what is left for the pod before it decides again.
    mirror_.Reconcile(pod);
    OnBindFailed(placement, {.reason = std::move(plan.objection), .outdated = true});
  } else if (plan.choices.empty()) {
    parts_.binder.Add(std::move(placement));
  } else {
    parts_.claim_binder.Add(std::move(placement), plan.choices);
    mirror_.Reconcile(pod);
  }
}

}  // namespace berth::k8shim
