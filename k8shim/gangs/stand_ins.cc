#include "k8shim/gangs/stand_ins.h"

#include <algorithm>
#include <functional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "k8shim/conditions/cause.h"
#include "k8shim/gangs/stand_in_pod.h"

namespace berth::k8shim {
namespace {

// The same after a restart, which thus keeps the pods.
std::string StandInId(const Gang& gang, const std::string& group, uint32_t index) {
  return absl::StrCat(gang.space, "/stand-in-", absl::Hex(StableHash(absl::StrCat(gang.id, "\n", group))), "-", index);
}

// The watch will show what has become of the pod.
bool IsDoneOrOutdated(const ApiResult& result) {
  return result.ok() || result.code == http::kNotFound || result.code == http::kConflict;
}

}  // namespace

StandIns::StandIns(const Gangs& gangs, Subscriptions& subscriptions, Lane& lane, Timers& timers, std::string image)
    : gangs_(gangs),
      image_(std::move(image)),
      writer_(lane, timers, "write a stand-in pod", std::bind_front(&StandIns::Compose, this)) {
  subscriptions.Add({.path = ApiPath({"api", "v1", "pods"}),
                     .label_selector = kStandInLabel,
                     .set = std::bind_front(&StandIns::Set, this),
                     .remove = [this](const std::string& id) {
                       existing_.erase(id);
                       writer_.Touch(id, kDelay);
                     }});
}

void StandIns::OnStatus(const Gang& gang, const GangStatus& /*before*/) {
  Counts counts;
  uint32_t left = gang.status.needs_nodes ? kMaxPerGang : 0;
  for (const auto& [name, group] : gang.status.groups) {
    if (const uint32_t count = std::min(group.missing, left); count > 0) left -= counts[name] = count;
  }
  Want(gang, std::move(counts));
}

void StandIns::Want(const Gang& gang, Counts counts) {
  Counts before;
  if (auto known = counts_.extract(gang.id)) before = std::move(known.mapped());
  for (const auto& [group, count] : before) {
    for (uint32_t index = counts.contains(group) ? counts.at(group) : 0; index < count; ++index) {
      const std::string id = StandInId(gang, group, index);
      wanted_.erase(id);
      writer_.Touch(id);
    }
  }
  for (const auto& [group, count] : counts) {
    for (uint32_t index = before[group]; index < count; ++index) {
      const std::string id = StandInId(gang, group, index);
      wanted_[id] = {gang.id, group};
      writer_.Touch(id, kDelay);
    }
  }
  if (!counts.empty()) counts_[gang.id] = std::move(counts);
}

bool StandIns::Set(Json object) {
  const Json metadata = object["metadata"];
  if (object["spec"]["schedulerName"].Text() != kStandInScheduler || metadata["deletionTimestamp"].present())
    return false;
  const auto is_mark = [](Json condition) { return condition["reason"].Text() == kReasonUnschedulable; };
  const std::string id = absl::StrCat(metadata["namespace"].Text(), "/", metadata["name"].Text());
  existing_[id] = {metadata["uid"].String(), std::ranges::any_of(object["status"]["conditions"].Items(), is_mark)};
  writer_.Touch(id, wanted_.contains(id) ? absl::ZeroDuration() : kDelay);
  return true;
}

std::optional<KeyedWriter::Write> StandIns::Compose(const std::string& id) const {
  const auto [space, name] = std::pair<absl::string_view, absl::string_view>(absl::StrSplit(id, '/'));
  const auto wanted = wanted_.find(id);
  if (const auto pod = existing_.find(id); pod != existing_.end()) {
    const std::string& uid = pod->second.uid;
    if (wanted == wanted_.end()) return KeyedWriter::Write{DeleteStandInRequest(space, name, uid), IsDoneOrOutdated};
    if (pod->second.marked) return std::nullopt;
    return KeyedWriter::Write{MarkUnschedulableRequest(space, name, uid, wanted->second.gang), IsDoneOrOutdated};
  }
  const Gang* gang = wanted == wanted_.end() ? nullptr : gangs_.Find(wanted->second.gang);
  if (gang == nullptr || gang->spec == nullptr) return std::nullopt;
  const auto group = std::ranges::find(gang->spec->groups, wanted->second.group, &GroupSpec::name);
  if (group == gang->spec->groups.end()) return std::nullopt;
  // After a conflict its namesake is either about to be seen, or still being deleted.
  return KeyedWriter::Write{CreateStandInRequest(*gang, *group, name, image_)};
}

}  // namespace berth::k8shim
