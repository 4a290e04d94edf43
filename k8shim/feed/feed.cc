#include "k8shim/feed/feed.h"

#include <tuple>
#include <utility>

#include "k8shim/gangs/protocol.h"
#include "k8shim/translate/protocol.h"
#include "shimlib/update_writer.h"

namespace berth::k8shim {
namespace {

// The fields that the core is told and that can change.
auto Told(const Pod& pod) {
  const absl::string_view application = pod.membership == nullptr ? absl::string_view() : pod.membership->application;
  return std::tuple(application, pod.shape.get(), pod.labels.get(), pod.priority, pod.node_owned, pod.end_time,
                    pod.pinned, pod.mobility.get());
}

}  // namespace

Feed::Feed(UpdateWriter& writer, const Cache& cache, const Applications& applications, const Gangs& gangs,
           Timers& timers)
    : writer_(writer),
      cache_(cache),
      applications_(applications),
      gangs_(gangs),
      application_feed_(writer, cache, applications, timers) {}

void Feed::SetNode(const Node& node, const NodeTokens& tokens) { writer_.Add(ToNode(node, tokens)); }

void Feed::RemoveNode(absl::string_view name) { writer_.RemoveNode(name); }

void Feed::SetNamespace(const Namespace& space) { writer_.Add(ToNamespace(space)); }

void Feed::RemoveNamespace(absl::string_view name) { writer_.RemoveNamespace(name); }

void Feed::SetBudget(const Budget& budget) { writer_.Add(ToBudget(budget)); }

void Feed::RemoveBudget(absl::string_view id) { writer_.RemoveBudget(id); }

void Feed::SetGang(const Gang& gang) {
  const auto known = declared_.find(gang.id);
  const std::shared_ptr<const GangSpec> before = known == declared_.end() ? nullptr : known->second;
  if (before == gang.spec) return;
  const bool edited = before != nullptr && gang.spec != nullptr && before->application == gang.spec->application;
  if (before != nullptr && !edited) {
    writer_.RemoveGang(gang.id);
    application_feed_.Leave(before->application);
    declared_.erase(known);
  }
  if (gang.spec == nullptr) return;
  application_feed_.SetDefaultQueue(gang.spec->application, gang.spec->queue);
  if (!edited) application_feed_.Join(gang.spec->application);
  declared_[gang.id] = gang.spec;
  // Once the core has the gang, it knows its own decisions better.
  writer_.Add(ToGang(gang, edited ? GangStatus() : gangs_.Recall(gang)));
}

void Feed::RemovePod(absl::string_view uid) {
  const auto work = work_.find(uid);
  if (work == work_.end()) return;
  writer_.Release(uid);
  DropReferences(work->second);
  work_.erase(work);
}

bool Feed::IsAsk(absl::string_view uid) const {
  const auto work = work_.find(uid);
  return work != work_.end() && work->second.node.empty();
}

void Feed::Confirm(const std::string& uid, uint64_t attempt) {
  v1::Confirmation confirmation;
  confirmation.set_ask_id(uid);
  confirmation.set_attempt(attempt);
  writer_.Add(std::move(confirmation));
}

void Feed::Fail(const std::string& uid, uint64_t attempt, const std::string& reason, bool outdated) {
  v1::Failure failure;
  failure.set_ask_id(uid);
  failure.set_attempt(attempt);
  failure.set_reason(reason);
  failure.set_outdated(outdated);
  writer_.Add(std::move(failure));
}

void Feed::FailDisruption(uint64_t id, const std::string& victim, const std::string& budget) {
  v1::DisruptionFailure failure;
  failure.set_disruption_id(id);
  failure.set_allocation_id(victim);
  failure.set_budget(budget);
  writer_.Add(std::move(failure));
}

void Feed::NoteRejectedShape(uint64_t shape_id, const std::string& reason) {
  if (const auto shape = shapes_.find(shape_id); shape != shapes_.end()) shape->second = reason;
}

absl::string_view Feed::ShapeRejection(absl::string_view uid) const {
  const auto work = work_.find(uid);
  return work == work_.end() ? absl::string_view() : shapes_.at(work->second.shape_id);
}

bool Feed::Set(const PodPtr& pod, const std::string& node, const std::string& reserved_node) {
  const Standing standing = StandingOf(*pod);
  Work& work = work_[pod->uid];
  if (work.pod != nullptr && work.node == node && work.standing == standing && Told(*work.pod) == Told(*pod)) {
    work.pod = pod;
    return false;
  }
  // An ask by itself never undoes an allocation.
  if (node.empty() && !work.node.empty()) writer_.Release(pod->uid);
  if (pod->membership != nullptr) application_feed_.Join(pod->membership->application);
  const uint64_t shape_id =
      writer_.AcquireShape(pod->shape.get(), [&](v1::Shape& shape) { shape = ToShape(*pod->shape); });
  shapes_.try_emplace(shape_id);
  if (node.empty()) {
    v1::Ask ask = ToAsk(*pod, standing, shape_id);
    if (!reserved_node.empty()) ask.set_reserved_node(reserved_node);
    writer_.Add(std::move(ask));
  } else {
    writer_.Add(ToAllocation(*pod, standing, shape_id, node));
  }
  const Work before = std::exchange(work, Work{pod, node, shape_id, standing});
  if (before.pod != nullptr) DropReferences(before);
  return true;
}

Standing Feed::StandingOf(const Pod& pod) const {
  if (pod.membership == nullptr) return {};
  return {.opted_out = cache_.IsOptedOut(pod),
          .originator = applications_.Find(pod.membership->application)->originator() == pod.name,
          .mobile = cache_.IsMobile(pod),
          .seat = gangs_.SeatOf(pod)};
}

void Feed::DropReferences(const Work& work) {
  if (writer_.ReleaseShape(work.pod->shape.get())) shapes_.erase(work.shape_id);
  if (work.pod->membership != nullptr) application_feed_.Leave(work.pod->membership->application);
}

}  // namespace berth::k8shim
