#include "k8shim/feed/feed.h"

#include <tuple>
#include <utility>

#include "k8shim/translate/protocol.h"
#include "shimlib/update_writer.h"

namespace berth::k8shim {
namespace {

// The fields that the core is told and that can change.
auto Told(const Pod& pod) { return std::tie(pod.application, pod.shape, pod.labels, pod.priority, pod.node_owned); }

}  // namespace

void Feed::SetNode(const Node& node) { writer_.Add(ToNode(node)); }

void Feed::RemoveNode(absl::string_view name) { writer_.RemoveNode(name); }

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

void Feed::NoteRejectedShape(uint64_t shape_id, const std::string& reason) {
  if (const auto shape = shapes_.find(shape_id); shape != shapes_.end()) shape->second = reason;
}

absl::string_view Feed::ShapeRejection(absl::string_view uid) const {
  const auto work = work_.find(uid);
  return work == work_.end() ? absl::string_view() : shapes_.at(work->second.shape_id);
}

void Feed::Set(const PodPtr& pod, const std::string& node) {
  Work& work = work_[pod->uid];
  if (work.pod != nullptr && work.node == node && Told(*work.pod) == Told(*pod)) {
    work.pod = pod;
    return;
  }
  // An ask by itself never undoes an allocation.
  if (node.empty() && !work.node.empty()) writer_.Release(pod->uid);
  JoinApplication(*pod);
  const uint64_t shape_id =
      writer_.AcquireShape(pod->shape.get(), [&](v1::Shape& shape) { shape = ToShape(*pod->shape); });
  shapes_.try_emplace(shape_id);
  if (node.empty()) {
    writer_.Add(ToAsk(*pod, shape_id));
  } else {
    writer_.Add(ToAllocation(*pod, shape_id, node));
  }
  const Work before = std::exchange(work, Work{pod, node, shape_id});
  if (before.pod != nullptr) DropReferences(before);
}

void Feed::JoinApplication(const Pod& pod) {
  if (pod.application.empty()) return;
  Application& application = applications_[pod.application];
  if (application.pods++ > 0 && application.create_time <= pod.create_time) return;
  application.create_time = pod.create_time;
  writer_.Add(ToApplication(pod));
}

void Feed::DropReferences(const Work& work) {
  if (writer_.ReleaseShape(work.pod->shape.get())) shapes_.erase(work.shape_id);
  const auto application = applications_.find(work.pod->application);
  if (application == applications_.end() || --application->second.pods > 0) return;
  writer_.RemoveApplication(application->first);
  applications_.erase(application);
}

}  // namespace berth::k8shim
