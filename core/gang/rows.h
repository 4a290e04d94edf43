// Makes, frees and reads the rows of gangs. Each Acquire is paired with one Release.
#pragma once

#include <memory>
#include <string>

#include "core/model/state.h"

namespace berth {

// The application is given by the name of its row.
GroupId AcquireGroup(State& state, const std::string& gang, const std::string& application, const std::string& name);
// The gang's row goes with its last group.
void Release(State& state, GroupId id);

// Sets what the group's members that do not exist are like. A null shape means that nothing is known.
void Describe(State& state, GroupId id, const std::shared_ptr<const ShapeSpec>& shape, const std::string& scope,
              const Labels& labels);

// A member's shape as it is for others like it: without what only this one needs, such as its volumes.
[[nodiscard]] std::shared_ptr<const ShapeSpec> Likeness(const std::shared_ptr<const ShapeSpec>& shape);

// The first of the whole gang's proxies in this role. None if it has none.
[[nodiscard]] inline TaskId ProxyOf(const State& state, GangId gang, Role role) {
  const std::vector<TaskId>& tasks = state.roster.Of(state.gangs[gang].own, role);
  return tasks.empty() ? TaskId{} : tasks.front();
}

// Of all its declared groups.
template <typename... Roles>
[[nodiscard]] uint32_t CountIn(const State& state, const Gang& gang, Roles... roles) {
  uint32_t count = 0;
  for (const GroupId group : gang.groups) count += state.roster.Count(group, roles...);
  return count;
}

// The driver, and then by priority and age.
void SortMembers(const State& state, std::vector<TaskId>& members);

}  // namespace berth
