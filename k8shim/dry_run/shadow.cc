#include "k8shim/dry_run/shadow.h"

#include <set>
#include <utility>

#include "berth/v1/scheduler.pb.h"
#include "common/logging.h"

namespace berth::k8shim {
namespace {

std::function<void(uint64_t)> Sparing(Parts& parts) {
  return [&parts](uint64_t id) { parts.feed->FailDisruption(id, "", ""); };
}

}  // namespace

Shadow::Shadow(Parts& parts, Timers& timers)
    : parts_(parts),
      placements_(parts),
      for_pods_(timers, Sparing(parts)),
      for_gangs_(timers, Sparing(parts)),
      for_queues_(timers, Sparing(parts)) {
  parts.dry_run = true;
  parts.extensions.push_back(this);
  parts.urgent.Close();
  parts.gang_writes.Close();
  parts.events.Close();
  parts.explainer.SetFilter([this](const std::string& uid, const Condition& why) {
    OnHeldBack(uid, why);
    return false;
  });
}

void Shadow::OnStreamClosed() {
  placements_.Clear();
  for (HeldDisruptions* disruptions : {&for_pods_, &for_gangs_, &for_queues_}) disruptions->Clear();
}

void Shadow::OnDecisions(const v1::Decisions& decisions) {
  if (!parts_.feed) return;
  const Feed& feed = *parts_.feed;
  // A maximum may have been raised again.
  if (!decisions.configuration_results().empty()) for_queues_.Drop("");
  for (const v1::Reservation& reservation : decisions.reservations()) {
    if (feed.IsAsk(reservation.ask_id())) for_pods_.OnReservation(reservation.ask_id(), reservation.node());
  }
  for (const v1::Disruption& disruption : decisions.disruptions()) {
    if (const std::string& uid = disruption.ask_id(); !uid.empty()) {
      for_pods_.Add(uid, disruption.id());
      if (!feed.IsAsk(uid)) for_pods_.Drop(uid);
    } else {
      (disruption.gang().empty() ? for_queues_ : for_gangs_).Add(disruption.gang(), disruption.id());
    }
  }
  for (const v1::Waiting& waiting : decisions.waiting()) {
    for (const std::string& uid : waiting.ask_ids()) placements_.Remove(uid);
  }
  std::set<std::string> nodes;
  for (const v1::Placement& placement : decisions.placements()) {
    if (!feed.IsAsk(placement.ask_id())) continue;
    for_pods_.Drop(placement.ask_id());
    placements_.Add(*parts_.cache.FindPod(placement.ask_id()), placement.node(), placement.attempt());
    nodes.insert(placement.node());
  }
  for (const std::string& node : nodes) placements_.Review(node);
  for_gangs_.DropWhere([this](const std::string& id) { return !GangWaits(id); });
}

void Shadow::OnPodChanged(const PodPtr& before, const PodPtr& after) {
  const Pod& pod = *(after != nullptr ? after : before);
  const bool waits = after != nullptr && !after->bound();
  if (!waits) logged_.erase(pod.uid);
  if (!parts_.feed) return;
  if (waits && parts_.feed->IsAsk(pod.uid)) {
    if (before == nullptr && !pod.never_preempts) placements_.GiveBackBelow(pod.priority);
    placements_.ReviewNodeOf(pod.uid);
  } else {
    placements_.Forget(pod.uid);
    for_pods_.Drop(pod.uid);
    if (after != nullptr && after->bound()) placements_.Review(after->node);
  }
  if (pod.gang_annotations != nullptr) for_gangs_.DropWhere([this](const std::string& id) { return !GangWaits(id); });
}

bool Shadow::GangWaits(const std::string& id) const {
  const Gang* gang = parts_.gangs.Find(id);
  return gang != nullptr && gang->spec != nullptr && gang->status.state == GangStatus::State::kWaiting;
}

void Shadow::OnHeldBack(const std::string& uid, const Condition& why) {
  placements_.Forget(uid);
  for_pods_.Drop(uid);
  if (std::exchange(logged_[uid], why.message) == why.message) return;
  const PodPtr pod = parts_.cache.FindPod(uid);
  LogInfo("would hold back pod %s/%s: %s", pod->space, pod->name, why.message);
}

}  // namespace berth::k8shim
