#include "k8shim/gangs/task_group_dialect.h"

#include <algorithm>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "k8shim/gangs/task_groups.h"
#include "k8shim/translate/matching.h"
#include "k8shim/translate/placeholder.h"

namespace berth::k8shim {
namespace {

std::string WithoutSpacing(const std::string& text) {
  const JsonDocument document(text);
  return document.root().is_array() ? document.root().Literal() : text;
}

absl::StatusOr<const std::string*> FindDefinition(const Gang& gang) {
  absl::StatusOr<const std::string*> text = gang.Stated(kTaskGroupsAnnotation);
  if (text.ok()) return text;
  const Gang::Counts& texts = gang.ValuesOf(kTaskGroupsAnnotation);
  const std::string first = WithoutSpacing(texts.begin()->first);
  if (std::ranges::all_of(texts, [&](const auto& it) { return WithoutSpacing(it.first) == first; })) {
    return &texts.begin()->first;
  }
  return absl::InvalidArgumentError(absl::StrCat("its pods disagree on ", kTaskGroupsAnnotation));
}

}  // namespace

void TaskGroupDialect::OnConfigMapsChanged() {
  bool disabled = false;
  for (const char* name : kConfigMaps) {
    const ConfigMap* map = cache_.FindConfigMap(name);
    const std::string* value = map == nullptr ? nullptr : FindLabel(map->data, "service.disableGangScheduling");
    if (value != nullptr && !absl::SimpleAtob(*value, &disabled)) disabled = false;
  }
  if (std::exchange(disabled_, disabled) == disabled) return;
  for (const PodPtr& pod : cache_.Pods()) {
    if (pod->gang_annotations != nullptr) gangs_.Reassign(pod);
  }
}

std::optional<Role> TaskGroupDialect::RoleOf(const Pod& pod) const {
  const std::string* group = FindGangAnnotation(pod, kTaskGroupNameAnnotation);
  const std::string* groups = FindGangAnnotation(pod, kTaskGroupsAnnotation);
  const auto is_set = [](const std::string* value) { return value != nullptr && !value->empty(); };
  if (disabled_ || (!is_set(group) && !is_set(groups))) return std::nullopt;
  if (IsPlaceholder(pod) && (!pod.bound() || partly_placed_.contains(pod.membership->application))) return std::nullopt;
  return Role{.gang = pod.membership->application.substr(pod.space.size() + 1),
              .group = group == nullptr ? "" : *group};
}

absl::StatusOr<GangSpec> TaskGroupDialect::Describe(const Gang& gang) const {
  absl::StatusOr<std::vector<GroupSpec>> groups = GroupsOf(gang);
  if (!groups.ok()) return groups.status();
  GangSpec spec{.groups = *std::move(groups)};
  for (const auto& [name, group] : gang.groups) {
    if (group.members.empty() || std::ranges::find(spec.groups, name, &GroupSpec::name) != spec.groups.end()) continue;
    if (!name.empty() && !gang.under_way()) {
      return absl::InvalidArgumentError(absl::StrCat("in pod ", (*group.members.begin())->name, ", ",
                                                     kTaskGroupNameAnnotation, " is ", Quoted(name),
                                                     ", which is not among the task groups"));
    }
    spec.groups.push_back({.name = name});
  }
  const absl::StatusOr<const std::string*> parameters = gang.Stated(kPolicyParametersAnnotation);
  if (!parameters.ok()) return parameters.status();
  ApplyPolicyParameters(*parameters == nullptr ? "" : **parameters, spec);
  return spec;
}

absl::StatusOr<std::vector<GroupSpec>> TaskGroupDialect::GroupsOf(const Gang& gang) const {
  const absl::StatusOr<const std::string*> text = FindDefinition(gang);
  if (!text.ok()) return text.status();
  if (*text == nullptr) {
    // The pod that defined the groups has ended, and with it the need to hold room.
    if (gang.under_way()) return std::vector<GroupSpec>();
    return absl::UnavailableError(absl::StrCat("no pod of its application has ", kTaskGroupsAnnotation));
  }
  const auto [known, added] = definitions_.try_emplace(gang.id);
  if (added || known->second.text != **text) known->second = {**text, ReadTaskGroups(**text)};
  return known->second.groups;
}

}  // namespace berth::k8shim
