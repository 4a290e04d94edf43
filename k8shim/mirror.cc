#include "k8shim/mirror.h"

#include <utility>
#include <vector>

#include "common/logging.h"
#include "k8shim/gangs/sizes.h"

namespace berth::k8shim {

void Mirror::SendSnapshot() {
  for (const auto& [id, budget] : parts_.cache.budgets()) parts_.feed->SetBudget(budget);
  for (const auto& [name, space] : parts_.cache.namespaces()) parts_.feed->SetNamespace(space);
  for (const auto& [name, node] : parts_.cache.nodes()) SendNode(node);
  for (const auto& [id, gang] : parts_.gangs.all()) SendGang(gang);
  for (const PodPtr& pod : parts_.cache.Pods()) Reconcile(pod);
}

void Mirror::SendNode(const Node& node) {
  if (parts_.feed) parts_.feed->SetNode(node, parts_.volumes.TokensOf(node.name));
}

void Mirror::SendAllocation(const PodPtr& pod, const std::string& node) {
  // Also without a stream, so that the changes that its claims wait for are still heard.
  const PodPtr with_tokens = parts_.volumes.AsPlaced(pod);
  if (parts_.feed) parts_.feed->SetAllocation(WithLeastRequest(with_tokens, parts_.gangs, parts_.cache), node);
}

void Mirror::Reconcile(const PodPtr& pod) {
  const std::string* node = pod->bound() ? &pod->node : parts_.binder.SentNode(pod->uid);
  if (node == nullptr) node = parts_.claim_binder.NodeOf(pod->uid);
  const bool outside = parts_.IsBoundOutside(*pod);
  if (node == nullptr && outside) node = parts_.outside_binder->NodeOf(*pod);
  if (node == nullptr) {
    ReconcileWaiting(pod);
  } else if (!pod->bound() && !outside && pod->claims.empty() && parts_.feed && parts_.feed->IsAsk(pod->uid)) {
    // A binding under way stays an ask on the stream that placed it, where the core is holding its room already.
    parts_.feed->SetAsk(WithLeastRequest(pod, parts_.gangs, parts_.cache), parts_.nominator.NodeOf(*pod));
  } else {
    // A pod that waits for its claims thus leaves the window of unconfirmed placements.
    SendAllocation(pod, *node);
  }
}

void Mirror::Reserve(const Pod& pod, const std::string& node) {
  if (parts_.IsBoundOutside(pod)) return;
  if (node != parts_.nominator.NodeOf(pod)) parts_.evictor.DropPlanOf(pod.uid);
  parts_.nominator.Want(pod, node);
}

bool Mirror::AwaitsDecision(const std::string& uid) const {
  return parts_.feed && parts_.feed->IsAsk(uid) && parts_.binder.SentNode(uid) == nullptr;
}

void Mirror::OnPodChanged(const PodPtr& before, const PodPtr& after) {
  const std::string& uid = (after != nullptr ? after : before)->uid;
  const std::string* sent_to = parts_.binder.SentNode(uid);
  const bool bound_by_us = sent_to != nullptr && after != nullptr && *sent_to == after->node;
  // Without a stream, the next snapshot tells the core before it decides anything.
  parts_.rivals.OnPodChanged(before, after, !parts_.feed || bound_by_us);
  if (bound_by_us) parts_.scheduled_events.Add(uid);
  if (const Pod& latest = *(after != nullptr ? after : before); latest.bound()) parts_.node_events.Review(latest.node);
  std::vector<PodPtr> affected;
  parts_.applications.OnPodChanged(before, after, affected);
  if (after != nullptr && !after->bound()) {
    parts_.binder.OnPodChanged(*after);
    parts_.conditions.OnPodChanged(uid);
  } else {
    ForgetWaiting(uid);
  }
  parts_.gangs.OnPodChanged(before, after);
  if (after != nullptr) {
    Reconcile(after);
  } else {
    parts_.volumes.ForgetPod(uid);
    if (parts_.feed) parts_.feed->RemovePod(uid);
  }
  for (const PodPtr& pod : affected) Reconcile(pod);
  RefreshApplicationOf(before);
  RefreshApplicationOf(after);
  for (Extension* extension : parts_.extensions) extension->OnPodChanged(before, after);
  if ((before != nullptr && before->mobility != nullptr) || (after != nullptr && after->mobility != nullptr)) {
    for (Extension* extension : parts_.extensions) extension->OnMobilePodChanged(before, after);
  }
}

void Mirror::OnNodeChanged(const std::string& name, const Node* node) {
  parts_.volumes.OnNodeChanged(name, node == nullptr);
  parts_.node_events.Review(name);
  parts_.gang_support.OnNodeChanged(name);
  if (node != nullptr) {
    SendNode(*node);
  } else {
    parts_.claim_binder.OnNodeGone(name);
    if (parts_.feed) parts_.feed->RemoveNode(name);
  }
  for (Extension* extension : parts_.extensions) extension->OnNodeChanged(name);
}

void Mirror::OnNamespaceChanged(const std::string& name) {
  SendNamespace(name);
  for (Extension* extension : parts_.extensions) extension->OnNamespaceChanged(name);
}

void Mirror::SendNamespace(const std::string& name) {
  const Namespace* space = parts_.cache.FindNamespace(name);
  if (space == nullptr) {
    if (parts_.feed) parts_.feed->RemoveNamespace(name);
    return;
  }
  for (const std::string& warning : space->warnings) LogWarning("namespace %s: %s", name, warning);
  if (!parts_.feed) return;
  parts_.feed->SetNamespace(*space);
  for (const PodPtr& pod : parts_.applications.PodsIn(name)) {
    RefreshApplicationOf(pod);
    if (const Gang* gang = parts_.gangs.GangOf(*pod)) SendGang(*gang);
    if (!pod->bound() && !held_back_.contains(pod->uid)) Reconcile(pod);
  }
}

void Mirror::OnBudgetChanged(const std::string& id, const Budget* budget) {
  if (!parts_.feed) return;
  if (budget != nullptr) {
    parts_.feed->SetBudget(*budget);
  } else {
    parts_.feed->RemoveBudget(id);
  }
}

void Mirror::OnPriorityClassChanged(const std::string& name) {
  for (const auto& [id, gang] : parts_.gangs.all()) parts_.gangs.Review(id);
  if (!parts_.feed) return;
  for (const PodPtr& pod : parts_.cache.Pods()) {
    if (pod->priority_class != nullptr && *pod->priority_class == name) Reconcile(pod);
  }
}

void Mirror::OnConfigMapsChanged() {
  parts_.configurator.OnConfigMapsChanged();
  parts_.gang_support.OnConfigMapsChanged();
}

void Mirror::OnSpecChanged(const Gang& gang) {
  if (gang.spec == nullptr) parts_.evictor.DropPlanOf(gang.id);
  SendGang(gang);
}

void Mirror::SendGang(const Gang& gang) {
  // Like an ask, it waits for its namespace.
  if (parts_.feed && (gang.spec == nullptr || parts_.cache.FindNamespace(gang.space) != nullptr))
    parts_.feed->SetGang(gang);
}

void Mirror::ForgetWaiting(const std::string& uid) {
  parts_.binder.Forget(uid);
  parts_.claim_binder.Forget(uid);
  parts_.explainer.Forget(uid);
  parts_.nominator.Forget(uid);
  parts_.evictor.DropPlanOf(uid);
  held_back_.erase(uid);
  outdated_placements_.erase(uid);
}

void Mirror::ReconcileWaiting(const PodPtr& pod) {
  VolumeTracker::Waiting waiting = {.obstacle =
                                        pod->obstacle != nullptr ? pod->obstacle : parts_.gangs.ObstacleOf(*pod)};
  if (waiting.obstacle == nullptr) waiting = parts_.volumes.AsWaiting(pod);
  if (waiting.obstacle == nullptr) waiting.obstacle = parts_.claim_binder.PauseOf(pod->uid);
  if (waiting.obstacle != nullptr) {
    HoldBack(*pod, std::move(waiting.obstacle));
    return;
  }
  if (held_back_.erase(pod->uid) > 0) parts_.explainer.Withdraw(pod->uid);
  if (!parts_.feed) return;
  if (parts_.IsBoundOutside(*pod)) waiting.pod = parts_.outside_binder->AsAsked(waiting.pod);
  // The namespace has a watch of its own. Until that shows it, the pod could get past its queue and quota.
  if (waiting.pod == nullptr || parts_.cache.FindNamespace(pod->space) == nullptr) {
    parts_.binder.Forget(pod->uid);
    parts_.feed->RemovePod(pod->uid);
    return;
  }
  const bool sent =
      parts_.feed->SetAsk(WithLeastRequest(waiting.pod, parts_.gangs, parts_.cache), parts_.nominator.NodeOf(*pod));
  // Losing a volume to another pod is no sign that the core sees things differently.
  if (sent && !pod->claims.empty()) outdated_placements_.erase(pod->uid);
}

void Mirror::HoldBack(const Pod& pod, std::shared_ptr<const Condition> why) {
  held_back_.insert(pod.uid);
  parts_.binder.Forget(pod.uid);
  Reserve(pod, "");
  if (parts_.feed) parts_.feed->RemovePod(pod.uid);
  parts_.explainer.Tell(pod.uid, std::move(why));
}

void Mirror::RefreshApplicationOf(const PodPtr& pod) {
  if (parts_.feed && pod != nullptr && pod->membership != nullptr) {
    parts_.feed->applications().Refresh(pod->membership->application);
  }
}

}  // namespace berth::k8shim
