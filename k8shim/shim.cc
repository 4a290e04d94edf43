#include "k8shim/shim.h"

#include <algorithm>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "berth/v1/scheduler.pb.h"
#include "common/logging.h"
#include "k8shim/binding/recheck.h"
#include "k8shim/volumes/needs.h"

namespace berth::k8shim {
namespace {

// After this many in a row the core evidently sees the node differently, and must pause between tries.
constexpr int kMaxOutdatedPlacements = 4;
constexpr int kMaxUrgentInFlight = 32;

std::shared_ptr<const Condition> MakeCondition(const char* reason, std::string message) {
  return std::make_shared<Condition>(Condition{reason, std::move(message)});
}

}  // namespace

Shim::Shim(ApiClient& api, Timers& timers, const Options& options, std::function<void(absl::Status)> on_superseded)
    : timers_(timers),
      on_superseded_(std::move(on_superseded)),
      start_(timers.Now()),
      cache_(*this),
      rivals_(cache_),
      applications_(cache_),
      urgent_(api, timers,
              {.max_in_flight = kMaxUrgentInFlight,
               .must_yield = [this] { return !MayWrite(); },
               .on_backlog_changed = [this] { PaceBindings(); }}),
      binder_(cache_, api, timers, *this, options.max_inflight_bindings),
      volumes_(cache_, timers,
               {.on_node_stale = [this](const Node& node) { SendNode(node); },
                .on_pod_stale =
                    [this](const PodPtr& pod) {
                      claim_binder_.Review(pod->uid);
                      Reconcile(pod);
                    }}),
      claim_binder_(cache_, volumes_.storage(), api, timers, *this, options.volume_timeout,
                    [this] { return !MayWrite(); }),
      // A condition that is written beside a nomination would only meet a conflict.
      conditions_(cache_, api, timers, options.status_writes_per_second,
                  [this] { return !MayInform() || urgent_.busy(); }),
      events_(api, timers, [this] { return !MayInform(); }),
      nominator_(cache_, urgent_, timers, [this](const std::string& uid) { evictor_.OnNominationStored(uid); }),
      evictor_(cache_, nominator_, urgent_, events_, timers,
               [this](uint64_t plan, const Evictor::Failure& failure) {
                 if (feed_) feed_->FailDisruption(plan, failure.victim, failure.budget);
               }),
      configurator_(cache_, options.config_namespace, urgent_, events_, timers) {}

void Shim::SetCacheBehind(bool behind) {
  cache_behind_ = behind;
  PaceBindings();
}

void Shim::StopWriting() {
  stopped_ = true;
  PaceBindings();
}

void Shim::OnStreamOpened(UpdateWriter& writer) {
  configurator_.OnStreamOpened(writer);
  feed_.emplace(writer, cache_, applications_, timers_);
  for (const auto& [id, budget] : cache_.budgets()) feed_->SetBudget(budget);
  for (const auto& [name, space] : cache_.namespaces()) feed_->SetNamespace(space);
  for (const auto& [name, node] : cache_.nodes()) SendNode(node);
  for (const PodPtr& pod : cache_.Pods()) Reconcile(pod);
  if (std::exchange(ever_connected_, true)) return;
  timers_.After(std::max(start_ + kSettleAfterStart - timers_.Now(), kSettleAfterHello), [this] {
    settled_ = true;
    PaceBindings();
  });
}

void Shim::OnDecisions(const v1::Decisions& decisions) {
  for (const v1::Rejection& rejection : decisions.rejections()) Apply(rejection);
  for (const v1::ConfigurationResult& result : decisions.configuration_results()) configurator_.OnResult(result);
  for (const v1::Reservation& reservation : decisions.reservations()) Apply(reservation);
  for (const v1::Disruption& disruption : decisions.disruptions()) Apply(disruption);
  for (const v1::Waiting& waiting : decisions.waiting()) Apply(waiting);
  for (const v1::Placement& placement : decisions.placements()) Apply(placement);
}

void Shim::OnStreamClosed() {
  configurator_.OnStreamClosed();
  evictor_.Clear();
  binder_.ForgetUnsent();
  claim_binder_.ForgetFinished();
  for (const PodPtr& pod : cache_.Pods()) {
    if (AwaitsDecision(pod->uid)) conditions_.Withdraw(pod->uid);
  }
  feed_.reset();
}

void Shim::OnSuperseded(const absl::Status& why) {
  StopWriting();
  on_superseded_(why);
}

void Shim::OnPodChanged(const PodPtr& before, const PodPtr& after) {
  const std::string& uid = (after != nullptr ? after : before)->uid;
  // Without a stream, the next snapshot tells the core before it decides anything.
  const std::string* sent_to = binder_.SentNode(uid);
  rivals_.OnPodChanged(before, after, !feed_ || (sent_to != nullptr && after != nullptr && *sent_to == after->node));
  std::vector<PodPtr> affected;
  applications_.OnPodChanged(before, after, affected);
  if (after != nullptr && !after->bound()) {
    binder_.OnPodChanged(*after);
    conditions_.OnPodChanged(uid);
  } else {
    binder_.Forget(uid);
    claim_binder_.Forget(uid);
    conditions_.Forget(uid);
    nominator_.Forget(uid);
    evictor_.DropPlanOf(uid);
    held_back_.erase(uid);
    outdated_placements_.erase(uid);
  }
  if (after != nullptr) {
    Reconcile(after);
  } else {
    volumes_.ForgetPod(uid);
    if (feed_) feed_->RemovePod(uid);
  }
  for (const PodPtr& pod : affected) Reconcile(pod);
  RefreshApplicationOf(before);
  RefreshApplicationOf(after);
}

void Shim::OnNodeChanged(const std::string& name, const Node* node) {
  volumes_.OnNodeChanged(name, node == nullptr);
  if (node != nullptr) {
    SendNode(*node);
    return;
  }
  claim_binder_.OnNodeGone(name);
  if (feed_) feed_->RemoveNode(name);
}

void Shim::OnNamespaceChanged(const std::string& name) {
  const Namespace* space = cache_.FindNamespace(name);
  if (space == nullptr) {
    if (feed_) feed_->RemoveNamespace(name);
    return;
  }
  for (const std::string& warning : space->warnings) LogWarning("namespace %s: %s", name, warning);
  if (!feed_) return;
  feed_->SetNamespace(*space);
  for (const PodPtr& pod : applications_.PodsIn(name)) {
    RefreshApplicationOf(pod);
    if (!pod->bound() && !held_back_.contains(pod->uid)) Reconcile(pod);
  }
}

void Shim::OnBudgetChanged(const std::string& id, const Budget* budget) {
  if (!feed_) return;
  if (budget != nullptr) {
    feed_->SetBudget(*budget);
  } else {
    feed_->RemoveBudget(id);
  }
}

void Shim::OnPriorityClassChanged(const std::string& name) {
  if (!feed_) return;
  for (const PodPtr& pod : cache_.Pods()) {
    if (pod->priority_class != nullptr && *pod->priority_class == name) Reconcile(pod);
  }
}

std::string Shim::FindOtherObjection(const Pod& pod, const Node& node) const {
  if (pod.obstacle != nullptr) return "the pod may no longer be placed";
  const std::string objection = rivals_.FindObjection(pod, node);
  return objection.empty() ? FindVolumeObjection(volumes_.storage(), pod, node) : objection;
}

void Shim::OnBound(const Placement& placement) {
  LogDebug("bound pod %s to node %s", placement.uid, placement.node);
  conditions_.Withdraw(placement.uid);
  if (feed_ && feed_->IsAsk(placement.uid)) feed_->Confirm(placement.uid, placement.attempt);
}

void Shim::OnBindFailed(const Placement& placement, const Binder::Failure& failure) {
  const std::string& uid = placement.uid;
  LogDebug("did not bind pod %s to node %s: %s", uid, placement.node, failure.reason);
  if (feed_ && feed_->IsAsk(uid)) {
    const bool outdated = failure.outdated && ++outdated_placements_[uid] <= kMaxOutdatedPlacements;
    feed_->Fail(uid, placement.attempt, failure.reason, outdated);
  }
  claim_binder_.Forget(uid);
  conditions_.Withdraw(uid);
  const PodPtr pod = cache_.FindPod(uid);
  Reserve(*pod, "");
  Reconcile(pod);
}

void Shim::OnBindStalled(const Placement& placement, const std::string& reason) {
  // As an allocation it keeps its room without counting against the limit of unconfirmed placements.
  SendAllocation(cache_.FindPod(placement.uid), placement.node);
  conditions_.Want(placement.uid, MakeCondition(kReasonWaiting, absl::StrCat("The binding to node ", placement.node,
                                                                             " is being retried after: ", reason)));
}

void Shim::OnClaimsBound(const Placement& placement) {
  conditions_.Withdraw(placement.uid);
  binder_.Add(placement);
}

void Shim::OnClaimsSlow(const std::string& uid, std::shared_ptr<const Condition> condition) {
  conditions_.Want(uid, std::move(condition));
}

void Shim::OnPauseChanged(const std::string& uid) { Reconcile(cache_.FindPod(uid)); }

void Shim::SendNode(const Node& node) {
  if (feed_) feed_->SetNode(node, volumes_.TokensOf(node.name));
}

void Shim::SendAllocation(const PodPtr& pod, const std::string& node) {
  // Also without a stream, so that the changes that its claims wait for are still heard.
  const PodPtr with_tokens = volumes_.AsPlaced(pod);
  if (feed_) feed_->SetAllocation(with_tokens, node);
}

void Shim::Reconcile(const PodPtr& pod) {
  const std::string* node = pod->bound() ? &pod->node : binder_.SentNode(pod->uid);
  if (node == nullptr) node = claim_binder_.NodeOf(pod->uid);
  if (node == nullptr) {
    ReconcileWaiting(pod);
  } else if (!pod->bound() && pod->claims.empty() && feed_ && feed_->IsAsk(pod->uid)) {
    // A binding under way stays an ask on the stream that placed it, where the core is holding its room already.
    feed_->SetAsk(pod, nominator_.NodeOf(*pod));
  } else {
    // A pod that waits for its claims thus leaves the window of unconfirmed placements.
    SendAllocation(pod, *node);
  }
}

void Shim::ReconcileWaiting(const PodPtr& pod) {
  VolumeTracker::Waiting waiting =
      pod->obstacle != nullptr ? VolumeTracker::Waiting{.obstacle = pod->obstacle} : volumes_.AsWaiting(pod);
  if (waiting.obstacle == nullptr) waiting.obstacle = claim_binder_.PauseOf(pod->uid);
  if (waiting.obstacle != nullptr) {
    HoldBack(*pod, std::move(waiting.obstacle));
    return;
  }
  if (held_back_.erase(pod->uid) > 0) conditions_.Withdraw(pod->uid);
  if (!feed_) return;
  // The namespace has a watch of its own. Until that shows it, the pod could get past its queue and quota.
  if (cache_.FindNamespace(pod->space) == nullptr) {
    binder_.Forget(pod->uid);
    feed_->RemovePod(pod->uid);
    return;
  }
  const bool sent = feed_->SetAsk(waiting.pod, nominator_.NodeOf(*pod));
  // Losing a volume to another pod is no sign that the core sees things differently.
  if (sent && !pod->claims.empty()) outdated_placements_.erase(pod->uid);
}

void Shim::HoldBack(const Pod& pod, std::shared_ptr<const Condition> why) {
  held_back_.insert(pod.uid);
  binder_.Forget(pod.uid);
  Reserve(pod, "");
  if (feed_) feed_->RemovePod(pod.uid);
  conditions_.Want(pod.uid, std::move(why));
}

void Shim::RefreshApplicationOf(const PodPtr& pod) {
  if (feed_ && pod != nullptr && pod->membership != nullptr) {
    feed_->applications().Refresh(pod->membership->application);
  }
}

void Shim::Reserve(const Pod& pod, const std::string& node) {
  if (node != nominator_.NodeOf(pod)) evictor_.DropPlanOf(pod.uid);
  nominator_.Want(pod, node);
}

void Shim::Apply(const v1::Reservation& reservation) {
  if (AwaitsDecision(reservation.ask_id())) Reserve(*cache_.FindPod(reservation.ask_id()), reservation.node());
}

void Shim::Apply(const v1::Disruption& disruption) {
  if (!feed_) return;
  const std::string& uid = disruption.ask_id();
  if (!uid.empty() && (!AwaitsDecision(uid) || nominator_.NodeOf(*cache_.FindPod(uid)).empty())) {
    feed_->FailDisruption(disruption.id(), "", "");
    return;
  }
  evictor_.Add(
      {disruption.id(), uid, {disruption.victim_ids().begin(), disruption.victim_ids().end()}, disruption.message()});
}

void Shim::Apply(const v1::Placement& placement) {
  const std::string& uid = placement.ask_id();
  // Otherwise a release or an allocation is on its way, and answers it.
  if (!feed_ || !feed_->IsAsk(uid)) return;
  if (const std::string* node = binder_.SentNode(uid)) {
    // The pod was withdrawn and asked for again, and the earlier of its two placements is already under way.
    SendAllocation(cache_.FindPod(uid), *node);
    return;
  }
  conditions_.Withdraw(uid);
  nominator_.Suspend(uid);
  evictor_.DropPlanOf(uid);
  const Applications::Application* application = applications_.Find(placement.application());
  CarryOut({.uid = uid,
            .node = placement.node(),
            .attempt = placement.attempt(),
            .application = placement.application(),
            .queue = placement.queue(),
            .user = placement.user(),
            .groups = feed_->applications().NotePlacement(placement.application(), placement.user()),
            .originator = application == nullptr ? "" : application->originator()});
}

void Shim::CarryOut(Placement placement) {
  const PodPtr pod = cache_.FindPod(placement.uid);
  if (pod->claims.empty()) {
    binder_.Add(std::move(placement));
    return;
  }
  binder_.Forget(pod->uid);
  // A volume made for the wrong node stays there, so the node is checked before that too.
  const Node* node = cache_.FindNode(placement.node);
  VolumePlan plan{.objection = FindObjection(*pod, placement.node, cache_, Ledger())};
  if (plan.objection.empty()) plan.objection = rivals_.FindObjection(*pod, *node);
  if (plan.objection.empty()) plan = PlanVolumes(volumes_.storage(), *pod, *node);
  if (!plan.objection.empty()) {
    // The core must know what is left for the pod before it decides again.
    Reconcile(pod);
    OnBindFailed(placement, {.reason = std::move(plan.objection), .outdated = true});
  } else if (plan.choices.empty()) {
    binder_.Add(std::move(placement));
  } else {
    claim_binder_.Add(std::move(placement), plan.choices);
    Reconcile(pod);
  }
}

void Shim::Apply(const v1::Waiting& waiting) {
  const auto condition = MakeCondition(waiting.needs_node() ? kReasonUnschedulable : kReasonWaiting, waiting.message());
  for (const std::string& uid : waiting.ask_ids()) {
    if (AwaitsDecision(uid)) conditions_.Want(uid, condition);
  }
}

void Shim::Apply(const v1::Rejection& rejection) {
  if (!feed_) return;
  const std::string& id = rejection.id();
  if (rejection.kind() == v1::Rejection::ASK) {
    if (!AwaitsDecision(id)) return;
    Reserve(*cache_.FindPod(id), "");
    const absl::string_view of_shape = feed_->ShapeRejection(id);
    conditions_.Want(id,
                     MakeCondition(kReasonRejected, absl::StrCat("Berth cannot accept this pod: ",
                                                                 of_shape.empty() ? rejection.reason() : of_shape)));
  } else if (uint64_t shape_id = 0; rejection.kind() == v1::Rejection::SHAPE && absl::SimpleAtoi(id, &shape_id)) {
    feed_->NoteRejectedShape(shape_id, rejection.reason());
  } else {
    LogWarning("the core rejected %s %s: %s", v1::Rejection::Kind_Name(rejection.kind()), id, rejection.reason());
  }
}

bool Shim::AwaitsDecision(const std::string& uid) const {
  return feed_ && feed_->IsAsk(uid) && binder_.SentNode(uid) == nullptr;
}

}  // namespace berth::k8shim
