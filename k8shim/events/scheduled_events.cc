#include "k8shim/events/scheduled_events.h"

#include "absl/strings/str_cat.h"

namespace berth::k8shim {
namespace {

Event ScheduledEvent(const Pod& pod) {
  std::string note = absl::StrCat("Assigned ", pod.space, "/", pod.name, " to node ", pod.node);
  if (pod.membership != nullptr && !pod.membership->queue.empty()) {
    absl::StrAppend(&note, ", in queue ", pod.membership->queue);
  }
  return {.kind = "Pod",
          .space = pod.space,
          .name = pod.name,
          .uid = pod.uid,
          .action = "Binding",
          .reason = "Scheduled",
          .note = note + "."};
}

}  // namespace

void ScheduledEvents::Add(const std::string& uid) {
  if (queue_.empty()) AwaitTurn();
  queue_.push_back({uid, timers_.Now()});
  DropLate();
}

void ScheduledEvents::AwaitTurn() {
  writer_.Await(EventWriter::Rank::kScheduled, [this] { WriteNext(); });
}

void ScheduledEvents::DropLate() {
  const absl::Duration earliest = timers_.Now() - kLongestDelay;
  for (; !queue_.empty() && queue_.front().time < earliest; queue_.pop_front()) writer_.NoteLate();
}

void ScheduledEvents::WriteNext() {
  DropLate();
  if (queue_.empty()) return;
  if (const PodPtr pod = cache_.FindPod(queue_.front().uid)) {
    writer_.Create(ScheduledEvent(*pod), timers_.WallTime() - (timers_.Now() - queue_.front().time));
  } else {
    writer_.NoteOutdated();
  }
  queue_.pop_front();
  if (!queue_.empty()) AwaitTurn();
}

}  // namespace berth::k8shim
