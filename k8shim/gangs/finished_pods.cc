#include "k8shim/gangs/finished_pods.h"

#include "absl/strings/str_cat.h"
#include "k8shim/client/api_message.h"
#include "k8shim/translate/gang_marks.h"
#include "k8shim/translate/membership.h"
#include "k8shim/translate/rules.h"

namespace berth::k8shim {
namespace {

// As much of it as a dialect reads.
Pod ReadFinishedPod(Json object) {
  const Json metadata = object["metadata"];
  Pod pod{.space = metadata["namespace"].String(),
          .name = metadata["name"].String(),
          .node = object["spec"]["nodeName"].String(),
          .labels = std::make_shared<Labels>(ReadLabels(metadata["labels"]))};
  ReadGangMarks(object, pod);
  std::string ignored;
  pod.membership =
      std::make_shared<Membership>(ReadMembership(metadata, pod.bound(), ReadGangApplication(pod), ignored));
  return pod;
}

}  // namespace

FinishedPods::FinishedPods(Gangs& gangs, std::vector<const Dialect*> dialects, Subscriptions& subscriptions,
                           std::function<void(const std::string&)> on_changed)
    : gangs_(gangs),
      dialects_(std::move(dialects)),
      subscriptions_(subscriptions),
      on_changed_(std::move(on_changed)) {}

void FinishedPods::Start() {
  if (std::exchange(started_, true)) return;
  subscriptions_.Add({.path = ApiPath({"api", "v1", "pods"}),
                      .field_selector = "status.phase!=Pending,status.phase!=Running,status.phase!=Unknown",
                      .awaited = false,
                      .set = std::bind_front(&FinishedPods::Set, this),
                      .remove = std::bind_front(&FinishedPods::Remove, this),
                      .listed = [this](int /*code*/, const std::string& problem) { listed_ |= problem.empty(); }});
}

FinishedPods::Outcome FinishedPods::OutcomeOf(const std::string& gang) const {
  const auto tally = tallies_.find(gang);
  return tally == tallies_.end() ? Outcome() : tally->second.outcome;
}

void FinishedPods::OnPodChanged(const PodPtr& before, const PodPtr& after) {
  const std::shared_ptr<const Seat> seat = after == nullptr ? nullptr : gangs_.SeatOf(*after);
  if (seat == nullptr) return;
  Start();
  // A job may be left with no live pod for a moment, and then needs only the rest of its members.
  const std::string* controller = FindGangAnnotation(*after, kControllerMark);
  if (before == nullptr && controller != nullptr) Report(*seat, *controller);
}

bool FinishedPods::Set(Json object) {
  const Json metadata = object["metadata"];
  const absl::string_view start = metadata["annotations"][kBoundGangStartAnnotation].Text();
  if (start.empty()) return false;
  const Pod pod = ReadFinishedPod(object);
  if (!pod.bound()) return false;
  for (const Dialect* dialect : dialects_) {
    std::optional<Role> role = dialect->RoleOf(pod);
    if (!role) continue;
    const std::string* controller = FindGangAnnotation(pod, kControllerMark);
    const Finished finished{.seat = {Gangs::IdOf(*dialect, pod.space, role->gang), std::move(role->group)},
                            .start = std::string(start),
                            .controller = controller == nullptr ? "" : *controller,
                            .succeeded = object["status"]["phase"].Text() == "Succeeded",
                            .spark = pod.scheduler != nullptr,
                            .driver = IsSparkDriver(pod),
                            .stopped = metadata["deletionTimestamp"].present()};
    const std::string id = absl::StrCat(pod.space, "/", pod.name);
    Remove(id);
    Count(pods_[id] = finished, 1);
    const Gang* gang = gangs_.Find(finished.seat.gang);
    if (gang == nullptr) return true;
    if (gang->ValuesOf(kControllerMark).contains(finished.controller)) Report(finished.seat, finished.controller);
    if (finished.start != absl::StrCat(gang->status.start_time)) return true;
    Report(finished.seat, finished.start);
    if (finished.driver) gangs_.NoteDriverEnded(finished.seat.gang);
    return true;
  }
  return false;
}

void FinishedPods::Remove(const std::string& id) {
  if (const auto pod = pods_.extract(id)) Count(pod.mapped(), -1);
}

void FinishedPods::Count(const Finished& pod, int sign) {
  Tally& tally = tallies_[pod.seat.gang];
  Outcome& outcome = tally.outcome;
  (pod.succeeded ? outcome.succeeded : outcome.failed) += sign;
  if (pod.driver) (pod.succeeded ? outcome.succeeded_drivers : outcome.failed_drivers) += sign;
  // Spark replaces an executor however it has ended.
  if (pod.succeeded && !pod.spark && !pod.stopped) {
    for (const std::string* run : {&pod.start, &pod.controller}) {
      const std::pair key(*run, pod.seat.group);
      if (!run->empty() && (tally.done[key] += sign) == 0) tally.done.erase(key);
    }
  }
  if (outcome.succeeded + outcome.failed == 0) tallies_.erase(pod.seat.gang);
  on_changed_(pod.seat.gang);
}

void FinishedPods::Report(const Seat& seat, const std::string& run) {
  const auto tally = tallies_.find(seat.gang);
  if (tally == tallies_.end()) return;
  const auto done = tally->second.done.find({run, seat.group});
  if (done != tally->second.done.end()) gangs_.NoteProgress(seat.gang, seat.group, done->second, 0);
}

}  // namespace berth::k8shim
