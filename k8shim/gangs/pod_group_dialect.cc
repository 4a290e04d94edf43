#include "k8shim/gangs/pod_group_dialect.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "k8shim/translate/gang_marks.h"

namespace berth::k8shim {
namespace {

// How many members the group has, or was counted on to have when its gang got under way.
size_t MembersOf(const Gang& gang, const std::string& name) {
  const auto group = gang.groups.find(name);
  size_t members = group == gang.groups.end() ? 0 : group->second.members.size() + group->second.finished;
  if (gang.under_way() && gang.spec != nullptr) {
    const auto earlier = std::ranges::find(gang.spec->groups, name, &GroupSpec::name);
    if (earlier != gang.spec->groups.end()) members = std::max<size_t>(members, earlier->min);
  }
  return members;
}

// What minMember asks beyond the tasks' own minimums may be pods of any task.
std::vector<GroupSpec> GroupsOf(const PodGroup& pod_group, const Gang& gang) {
  std::vector<GroupSpec> groups;
  uint32_t rest = pod_group.min_members;
  for (const auto& [task, min] : pod_group.min_of_task) {
    groups.push_back({.name = task, .min = min});
    rest -= min;
  }
  groups.emplace_back();
  for (auto group = groups.rbegin(); group != groups.rend() && rest > 0; ++group) {
    const size_t members = MembersOf(gang, group->name);
    const auto more = static_cast<uint32_t>(std::min<size_t>(rest, members - std::min<size_t>(members, group->min)));
    group->min += more;
    rest -= more;
  }
  groups.back().min += rest;
  return groups;
}

}  // namespace

PodGroupDialect::PodGroupDialect(PodGroupKind kind, Gangs& gangs, Subscriptions& subscriptions,
                                 std::function<void(const std::string&)> on_changed)
    : kind_(kind), gangs_(gangs), on_changed_(std::move(on_changed)) {
  subscriptions.Add({.path = PodGroupsPath(kind),
                     .set =
                         [this](Json object) {
                           Set(ReadPodGroup(object));
                           return true;
                         },
                     .remove = std::bind_front(&PodGroupDialect::Remove, this),
                     .listed = std::bind_front(&PodGroupDialect::OnListed, this)});
}

const PodGroup* PodGroupDialect::Find(const std::string& id) const {
  const auto group = groups_.find(id);
  return group == groups_.end() ? nullptr : &group->second;
}

absl::string_view PodGroupDialect::kind() const {
  return kind_ == PodGroupKind::kVolcano ? "VolcanoPodGroup" : "PodGroup";
}

absl::string_view PodGroupDialect::marker() const {
  return kind_ == PodGroupKind::kVolcano ? kVolcanoGroupAnnotation : kPodGroupLabel;
}

std::optional<Role> PodGroupDialect::RoleOf(const Pod& pod) const {
  const auto value_of = [&](absl::string_view key) {
    const std::string* value = FindGangAnnotation(pod, key);
    return value == nullptr ? std::string() : *value;
  };
  Role role{.gang = value_of(marker())};
  if (const std::string other = kind_ == PodGroupKind::kVolcano ? value_of(kVolcanoOwnGroupAnnotation) : "";
      role.gang.empty()) {
    role.gang = other;
  } else if (!other.empty() && other != role.gang) {
    role.problem = absl::StrCat(kVolcanoGroupAnnotation, " and ", kVolcanoOwnGroupAnnotation, " differ");
  }
  if (role.gang.empty()) return std::nullopt;
  const PodGroup* group = Find(Gangs::IdOf(*this, pod.space, role.gang));
  if (std::string task = value_of(kVolcanoTaskAnnotation); group != nullptr && group->min_of_task.contains(task)) {
    role.group = std::move(task);
  }
  return role;
}

absl::StatusOr<GangSpec> PodGroupDialect::Describe(const Gang& gang) const {
  const PodGroup* group = Find(gang.id);
  if (group == nullptr) {
    if (gang.under_way()) return GangSpec{.groups = {{}}};
    return absl::UnavailableError(absl::StrCat("the PodGroup ", Quoted(gang.name), " that ", marker(), " names ",
                                               why_unread_.empty() ? "does not exist" : why_unread_));
  }
  if (!group->problem.ok()) {
    return absl::InvalidArgumentError(absl::StrCat("in its PodGroup, ", group->problem.message()));
  }
  GangSpec spec = group->spec;
  spec.groups = GroupsOf(*group, gang);
  return spec;
}

void PodGroupDialect::Set(PodGroup group) {
  const std::string id = Gangs::IdOf(*this, group.space, group.name);
  PodGroup& kept = groups_[id];
  const bool tasks_changed = kept.min_of_task != group.min_of_task;
  kept = std::move(group);
  Review(id, tasks_changed);
}

void PodGroupDialect::Remove(const std::string& space_and_name) {
  const std::pair<absl::string_view, absl::string_view> parts = absl::StrSplit(space_and_name, '/');
  const auto gone = groups_.extract(Gangs::IdOf(*this, parts.first, parts.second));
  if (gone) Review(gone.key(), !gone.mapped().min_of_task.empty());
}

void PodGroupDialect::OnListed(int code, const std::string& problem) {
  const char* why = problem.empty()            ? ""
                    : code == http::kNotFound  ? "does not exist, nor does its CRD"
                    : code == http::kForbidden ? "cannot be read, as berth-k8shim may not list PodGroups"
                                               : "cannot be read now";
  if (std::exchange(why_unread_, why) == why) return;
  for (const auto& [id, gang] : gangs_.all()) {
    if (gang.dialect == this) gangs_.Review(id);
  }
}

void PodGroupDialect::Review(const std::string& id, bool tasks_changed) {
  if (tasks_changed) gangs_.Regroup(id);
  gangs_.Review(id);
  on_changed_(id);
}

}  // namespace berth::k8shim
