#include "core/rest/gang_json.h"

#include <algorithm>

#include "common/json_writer.h"
#include "core/gang/status.h"
#include "core/rest/yunikorn_json.h"
#include "core/text/refusal_text.h"

namespace berth {
namespace {

// As described, or else as any of its tasks is. Null if nothing tells.
const Resources* SizeOf(const State& state, GroupId group) {
  if (const ShapeId shape = state.groups[group].shape) return &state.shapes[shape].request;
  for (const Role role : {Role::kRequired, Role::kSlot, Role::kLostSlot, Role::kHeld, Role::kLoose, Role::kSurplus}) {
    if (state.roster.Count(group, role) > 0) return &RequestOf(state, state.roster.Of(group, role).front());
  }
  return nullptr;
}

std::string GroupJson(const State& state, GroupId id, const GroupStatus& status) {
  const Group& group = state.groups[id];
  JsonWriter json;
  json.BeginObject();
  WriteIfSet(json, "taskGroupName", group.spec.name);
  WriteIfSet(json, "count", int64_t{group.spec.min});
  if (const Resources* size = SizeOf(state, id)) WriteIfSet(json, "minResource", ToResourceMap(state, *size));
  WriteIfSet(json, "replaced", int64_t{std::min(group.claimed, group.spec.min)});
  WriteIfSet(json, "timedout", int64_t{status.timed_out});
  int64_t slots = 0;
  for (const auto& [node, count] : status.slots) slots += count;
  json.Key("gang").String(state.gangs[group.gang].name).Key("placed").Int(status.placed).Key("slots").Int(slots);
  if (group.spec.max) json.Key("mayStart").Int(*group.spec.max - std::min(*group.spec.max, status.placed));
  return json.EndObject().Take();
}

std::string GangJson(const GangStatus& status) {
  constexpr absl::string_view kStates[] = {"Waiting", "Started", "Running", "Dissolved", "Failed"};
  JsonWriter json;
  json.BeginObject().Key("id").String(status.id).Key("state").String(kStates[static_cast<size_t>(status.state)]);
  WriteIfSet(json, "startTime", status.start_time);
  WriteIfSet(json, "domain", status.domain);
  if (!status.refusals.empty()) json.Key("message").String(DescribeRefusals(status.refusals));
  WriteIfTrue(json, "exceedsCapacity", status.exceeds_capacity);
  return json.EndObject().Take();
}

}  // namespace

GangsJson DescribeGangs(const State& state, const std::string& application) {
  GangsJson json;
  const auto& index = state.gangs_by_application;
  for (auto entry = index.lower_bound({application, GangId{0}}); entry != index.end() && entry->first == application;
       ++entry) {
    const GangStatus status = StatusOf(state, entry->second);
    json.gangs.push_back(GangJson(status));
    const std::vector<GroupId>& groups = state.gangs[entry->second].groups;
    for (size_t i = 0; i < groups.size(); ++i) {
      const GroupSpec& spec = state.groups[groups[i]].spec;
      if (spec.min > 0 || spec.max != 0) json.groups.push_back(GroupJson(state, groups[i], status.groups[i]));
    }
  }
  return json;
}

}  // namespace berth
