#include "k8shim/gangs/gang_events.h"

#include "absl/strings/str_cat.h"

namespace berth::k8shim {
namespace {

using State = GangStatus::State;

constexpr absl::Duration kDefaultClaimTimeout = absl::Minutes(15);

int64_t TimedOut(const GangStatus& status) {
  int64_t slots = 0;
  for (const auto& [name, group] : status.groups) slots += group.timed_out;
  return slots;
}

}  // namespace

void GangEvents::OnStatus(const Gang& gang, const GangStatus& before) {
  if (gang.spec == nullptr) return;
  if (const int64_t slots = TimedOut(gang.status) - TimedOut(before); slots > 0) {
    Warn(
        gang, "PlaceholderTimeOut",
        absl::StrCat("gave up the room of ", slots, slots == 1 ? " member" : " members", " that did not come in time"));
  }
  if (before.state != State::kWaiting || gang.status.state == State::kWaiting) return;
  if (gang.status.state == State::kDissolved) {
    Warn(gang, "GangSchedulingFailed", "found no room within its timeout, so its pods are placed one by one");
  } else if (gang.status.state == State::kFailed) {
    Warn(gang, "GangSchedulingFailed", "found no room within its timeout, so its pods fail");
  } else if (const absl::Duration timeout = gang.spec->claim_timeout; timeout != absl::InfiniteDuration()) {
    timers_.After(timeout == absl::ZeroDuration() ? kDefaultClaimTimeout : timeout,
                  [this, id = gang.id, start_time = gang.status.start_time] { WarnIfPartial(id, start_time); });
  }
}

void GangEvents::WarnIfPartial(const std::string& id, int64_t start_time) {
  const Gang* gang = gangs_.Find(id);
  if (gang == nullptr || gang->spec == nullptr || gang->status.start_time != start_time) return;
  size_t required = 0;
  for (const GroupSpec& group : gang->spec->groups) required += group.min - group.finished;
  if (gang->bound >= required || gang->bound == gang->members.size()) return;
  Warn(*gang, "GangPartlyBound",
       absl::StrCat("has started, but only ", gang->bound, " of its ", required, " required members are bound"));
}

void GangEvents::Warn(const Gang& gang, const char* action, const std::string& text) {
  const Pod& pod = *gang.speaker();
  events_.Post({.kind = "Pod",
                .space = pod.space,
                .name = pod.name,
                .uid = pod.uid,
                .warning = true,
                .action = action,
                .reason = "GangScheduling",
                .note = absl::StrCat("Gang ", gang.id, " ", text, ".")});
}

}  // namespace berth::k8shim
