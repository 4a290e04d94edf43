#include "k8shim/gangs/gangs.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "k8shim/gangs/members.h"
#include "k8shim/gangs/settings.h"
#include "k8shim/translate/condition.h"
#include "k8shim/translate/gang_marks.h"

namespace berth::k8shim {
namespace {

using State = GangStatus::State;

std::shared_ptr<const Condition> Explain(const Gang& gang, const absl::Status& why) {
  return MakeCondition(absl::IsInvalidArgument(why) ? kReasonRejected : kReasonWaiting,
                       absl::StrCat("Gang ", gang.id, " cannot be scheduled: ", why.message(), "."));
}

// Zero stands for a gang that has dissolved.
void NoteStart(GangStatus& status, int64_t start_time) {
  if (status.state != State::kWaiting) return;
  status.state = start_time == 0 ? State::kDissolved : State::kStarted;
  status.start_time = start_time;
  status.needs_nodes = false;
}

void ReadRecord(const Pod& pod, GangStatus& status) {
  const std::string* record = FindGangAnnotation(pod, kBoundGangStartAnnotation);
  if (record == nullptr) return;
  int64_t start_time = 0;
  if (*record == kDissolved || (absl::SimpleAtoi(*record, &start_time) && start_time > 0))
    NoteStart(status, start_time);
}

// A job that is run again may keep the name of its gang.
void BeginAnotherRun(Gang& gang) {
  gang.driver_ended = false;
  gang.status = {};
  gang.create_time = gang.speaker()->create_time;
  for (auto& [name, group] : gang.groups) group.finished = 0;
}

}  // namespace

std::string Gangs::IdOf(const Dialect& dialect, absl::string_view space, absl::string_view name) {
  return absl::StrCat(space, "/", dialect.kind(), "/", name);
}

void Gangs::OnPodChanged(const PodPtr& before, const PodPtr& after) {
  const auto marked = [](const PodPtr& pod) { return pod != nullptr && pod->gang_annotations != nullptr; };
  if (!marked(before) && !marked(after)) return;
  Move((after != nullptr ? after : before)->uid, after);
  for (GangObserver* observer : observers_) observer->OnPodChanged(before, after);
}

void Gangs::Reassign(const PodPtr& pod) {
  Move(pod->uid, pod);
  listener_.OnMemberStale(pod);
}

void Gangs::Regroup(const std::string& id) {
  Gang* gang = FindMutable(id);
  if (gang == nullptr) return;
  const std::vector<PodPtr> pods(gang->members.begin(), gang->members.end());
  for (const PodPtr& pod : pods) {
    Leave(*gang, members_.at(pod->uid).group, pod);
    Join(pod, nullptr);
  }
  Settle(*gang);
  for (const PodPtr& pod : pods) listener_.OnMemberStale(pod);
}

void Gangs::Review(const std::string& id) {
  if (Gang* gang = FindMutable(id)) Settle(*gang);
}

void Gangs::NoteProgress(const std::string& id, const std::string& group, uint32_t finished, uint32_t timed_out) {
  Gang* gang = FindMutable(id);
  if (gang == nullptr) return;
  if (timed_out > 0) {
    uint32_t& known = gang->status.groups[group].timed_out;
    known = std::max(known, timed_out);
  }
  if (finished == 0 || finished <= gang->groups[group].finished) return;
  gang->groups[group].finished = finished;
  Settle(*gang);
}

void Gangs::NoteDriverEnded(const std::string& id) {
  Gang* gang = FindMutable(id);
  if (gang == nullptr || IsSparkDriver(*gang->speaker())) return;
  gang->driver_ended = true;
  Settle(*gang);
}

void Gangs::ForgetStart(const std::string& id) {
  Gang* gang = FindMutable(id);
  if (gang != nullptr && gang->spec == nullptr && !gang->under_way()) SetStatus(*gang, {});
}

void Gangs::OnStatus(const std::string& id, GangStatus status) {
  Gang* gang = FindMutable(id);
  if (gang == nullptr || gang->spec == nullptr) return;
  gang->rejection = nullptr;
  gang->heard = true;
  SetStatus(*gang, std::move(status));
}

void Gangs::OnPlacement(const std::string& id, int64_t start_time) {
  Gang* gang = FindMutable(id);
  if (gang == nullptr || gang->status.state != State::kWaiting) return;
  GangStatus status = gang->status;
  NoteStart(status, start_time);
  SetStatus(*gang, std::move(status));
}

void Gangs::OnRejected(const std::string& id, const std::string& reason) {
  Gang* gang = FindMutable(id);
  if (gang == nullptr || gang->spec == nullptr) return;
  gang->rejection = Explain(*gang, absl::InvalidArgumentError(reason));
  DropRoom(*gang);
}

void Gangs::OnStreamClosed() {
  for (auto& [id, gang] : gangs_) {
    if (gang.status.state != State::kFailed) continue;
    // The next core would not know, and might start what is left of it.
    gang.failed_earlier = true;
    Settle(gang);
  }
}

const Gang* Gangs::Find(absl::string_view id) const {
  const auto gang = gangs_.find(id);
  return gang == gangs_.end() ? nullptr : &gang->second;
}

const Gang* Gangs::GangOf(const Pod& pod) const {
  if (pod.gang_annotations == nullptr) return nullptr;
  const auto member = members_.find(pod.uid);
  return member == members_.end() ? nullptr : member->second.gang;
}

std::shared_ptr<const Seat> Gangs::SeatOf(const Pod& pod) const {
  const Gang* gang = GangOf(pod);
  if (gang == nullptr || pod.membership->application != gang->application) return nullptr;
  return gang->groups.at(members_.at(pod.uid).group).seat;
}

std::shared_ptr<const Condition> Gangs::ObstacleOf(const Pod& pod) const {
  const Gang* gang = GangOf(pod);
  if (gang == nullptr) return nullptr;
  if (gang->obstacle != nullptr) return gang->obstacle;
  const auto outcast = [&](absl::string_view why) {
    return MakeCondition(kReasonRejected, absl::StrCat("This pod cannot join gang ", gang->id, ": ", why, "."));
  };
  if (const auto problem = gang->problems.find(pod.name); problem != gang->problems.end()) {
    return outcast(problem->second);
  }
  if (pod.membership->application == gang->application) return nullptr;
  return outcast(TwoApplications(gang->application, pod.membership->application).message());
}

GangStatus Gangs::Recall(const Gang& gang) const {
  GangStatus status = gang.status;
  const std::optional<GangStatus> stored = gang.heard ? std::nullopt : gang.dialect->Recall(gang);
  if (!stored) return status;
  if (stored->start_time != 0) NoteStart(status, stored->start_time);
  for (const auto& [name, group] : stored->groups) status.groups[name].slots = group.slots;
  return status;
}

void Gangs::Move(const std::string& uid, const PodPtr& pod) {
  Gang* former = nullptr;
  std::shared_ptr<const Seat> seat;
  if (const auto member = members_.extract(uid)) {
    former = member.mapped().gang;
    seat = former->groups.at(member.mapped().group).seat;
    Leave(*former, member.mapped().group, member.mapped().pod);
    const bool last_driver =
        IsSparkDriver(*member.mapped().pod) && (former->members.empty() || !IsSparkDriver(*former->speaker()));
    if (pod == nullptr && last_driver) former->driver_ended = true;
  }
  // One that was left behind by StartAfresh stays out.
  const bool is_left_behind = pod != nullptr && former == nullptr && left_behind_.contains(uid);
  if (pod == nullptr) left_behind_.erase(uid);
  Gang* gang = pod == nullptr || is_left_behind ? nullptr : Join(pod, seat);
  if (former != nullptr && former != gang) Settle(*former);
  if (gang != nullptr) Settle(*gang, uid);
}

void Gangs::StartAfresh(Gang& gang, absl::string_view except) {
  const std::vector<PodPtr> pods(gang.members.begin(), gang.members.end());
  for (const PodPtr& pod : pods) Leave(gang, members_.extract(pod->uid).mapped().group, pod);
  Settle(gang);
  // The core must hear of these before the new gang, or it would take that for started.
  for (const PodPtr& pod : pods) {
    if (!pod->bound()) continue;
    left_behind_.insert(pod->uid);
    listener_.OnMemberStale(pod);
  }
  Gang* fresh = nullptr;
  for (const PodPtr& pod : pods) {
    if (!pod->bound()) fresh = Join(pod, nullptr);
  }
  if (fresh != nullptr) Settle(*fresh, except);
}

Gang* Gangs::Join(const PodPtr& pod, const std::shared_ptr<const Seat>& former_seat) {
  if (pod->gang_annotations == nullptr) return nullptr;
  const Dialect* dialect = nullptr;
  Role role;
  for (const Dialect* candidate : dialects_) {
    std::optional<Role> claim = candidate->RoleOf(*pod);
    if (!claim) continue;
    if (dialect != nullptr) {
      role.problem = absl::StrCat(dialect->marker(), " and ", candidate->marker(), " each name a gang");
      break;
    }
    dialect = candidate;
    role = *std::move(claim);
  }
  if (dialect == nullptr) return nullptr;
  std::string id = IdOf(*dialect, pod->space, role.gang);
  if (id.size() > kMaxNameBytes || role.group.size() > kMaxNameBytes) {
    role = {.gang = pod->name,
            .problem = absl::StrCat("the name of the gang or group that goes with ", dialect->marker(),
                                    " is longer than ", kMaxNameBytes, " bytes")};
    id = IdOf(*dialect, pod->space, role.gang);
  }

  const auto [entry, added] = gangs_.try_emplace(id);
  Gang& gang = entry->second;
  if (added)
    gang = {.id = id, .space = pod->space, .name = role.gang, .dialect = dialect, .create_time = pod->create_time};
  Gang::Group& group = gang.groups[role.group];
  if (group.seat == nullptr) {
    const Seat seat{std::move(id), role.group};
    group.seat = former_seat != nullptr && *former_seat == seat ? former_seat : std::make_shared<Seat>(seat);
  }
  Enter(gang, group, pod);
  if (!role.problem.empty()) gang.problems[pod->name] = std::move(role.problem);
  ReadRecord(*pod, gang.status);
  members_[pod->uid] = {pod, &gang, std::move(role.group)};
  return &gang;
}

void Gangs::Settle(Gang& gang, absl::string_view except) {
  if (gang.members.empty()) {
    if (std::exchange(gang.spec, nullptr) != nullptr) listener_.OnSpecChanged(gang);
    const auto gone = gangs_.extract(gangs_.find(gang.id));
    for (GangObserver* observer : observers_) observer->OnGangGone(gone.mapped());
    return;
  }
  if (IsOutlived(gang)) return StartAfresh(gang, except);
  if (gang.driver_ended && !gang.under_way() && IsSparkDriver(*gang.speaker())) BeginAnotherRun(gang);
  bool members_stale = false;
  if (!gang.under_way() || !gang.applications.contains(gang.application)) {
    const std::string& application = gang.speaker()->membership->application;
    members_stale = std::exchange(gang.application, application) != application;
  }

  absl::StatusOr<GangSpec> spec = Describe(gang);
  const std::shared_ptr<const Condition> obstacle = spec.ok() ? nullptr : Explain(gang, spec.status());
  if (obstacle == nullptr ? gang.obstacle != nullptr : gang.obstacle == nullptr || *gang.obstacle != *obstacle) {
    gang.obstacle = obstacle;
    members_stale = true;
  }
  if (spec.ok() ? gang.spec == nullptr || *gang.spec != *spec : gang.spec != nullptr) {
    gang.spec = spec.ok() ? std::make_shared<GangSpec>(*std::move(spec)) : nullptr;
    gang.rejection = nullptr;
    listener_.OnSpecChanged(gang);
    if (gang.spec == nullptr) DropRoom(gang);
  }
  if (members_stale) {
    for (const PodPtr& pod : gang.members) {
      if (pod->uid != except) listener_.OnMemberStale(pod);
    }
  }
  for (GangObserver* observer : observers_) observer->OnGangChanged(gang);
}

absl::StatusOr<GangSpec> Gangs::Describe(const Gang& gang) const {
  if (gang.failed_earlier) return absl::UnavailableError("it found no room within its timeout");
  if (absl::Status members = CheckMembers(gang); !members.ok()) return members;
  absl::StatusOr<GangSpec> spec = gang.dialect->Describe(gang);
  if (!spec.ok()) return spec;
  int64_t size = 0;
  for (GroupSpec& group : spec->groups) {
    size += group.min;
    const auto known = gang.groups.find(group.name);
    if (known != gang.groups.end()) group.finished = std::min(known->second.finished, group.min);
  }
  absl::Status status = CheckGangSize(gang.dialect->marker(), size);
  status.Update(ApplySettings(std::bind_front(&Gang::Stated, &gang), *spec));
  if (!status.ok()) return status;
  const Pod& speaker = *gang.speaker();
  spec->application = gang.application;
  spec->priority = speaker.priority;
  spec->create_time = gang.create_time;
  spec->never_preempts = speaker.never_preempts;
  spec->opted_out = cache_.IsOptedOut(speaker);
  return spec;
}

void Gangs::DropRoom(Gang& gang) {
  GangStatus status = {.state = gang.status.state == State::kRunning ? State::kStarted : gang.status.state,
                       .start_time = gang.status.start_time};
  for (const auto& [name, group] : gang.status.groups) status.groups[name].timed_out = group.timed_out;
  SetStatus(gang, std::move(status));
}

void Gangs::SetStatus(Gang& gang, GangStatus status) {
  const GangStatus before = std::exchange(gang.status, std::move(status));
  for (GangObserver* observer : observers_) observer->OnStatus(gang, before);
}

Gang* Gangs::FindMutable(absl::string_view id) {
  const auto gang = gangs_.find(id);
  return gang == gangs_.end() ? nullptr : &gang->second;
}

}  // namespace berth::k8shim
