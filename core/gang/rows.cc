#include "core/gang/rows.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/census/selections.h"
#include "core/census/shapes.h"

namespace berth {

GroupId AcquireGroup(State& state, const std::string& gang, const std::string& application, const std::string& name) {
  std::string key;
  for (const std::string* part : {&gang, &application, &name}) AppendToKey(*part, key);
  const auto [id, added] = state.groups.FindOrAdd(key);
  Group& group = state.groups[id];
  ++group.users;
  if (added) {
    group.spec.name = name;
    group.gang = state.gangs.FindOrAdd(gang).first;
    ++state.gangs[group.gang].users;
  }
  return id;
}

void Release(State& state, GroupId id) {
  Group& group = state.groups[id];
  if (--group.users > 0) return;
  Describe(state, id, nullptr, "", {});
  if (--state.gangs[group.gang].users == 0) state.gangs.Remove(group.gang);
  state.groups.Remove(id);
}

void Describe(State& state, GroupId id, const std::shared_ptr<const ShapeSpec>& shape, const std::string& scope,
              const Labels& labels) {
  Group& group = state.groups[id];
  const IdentityId old_identity =
      std::exchange(group.identity, shape ? AcquireIdentity(state, scope, labels) : IdentityId{});
  const ShapeId old_shape = std::exchange(group.shape, shape ? AcquireShape(state, shape, scope) : ShapeId{});
  if (!old_shape) return;
  Release(state, old_identity);
  Release(state, old_shape);
}

std::shared_ptr<const ShapeSpec> Likeness(const std::shared_ptr<const ShapeSpec>& shape) {
  if (shape->constraints.node_requirements.empty() &&
      std::ranges::all_of(shape->relations.tokens, &TokenSpec::is_port)) {
    return shape;
  }
  ShapeSpec copy = *shape;
  copy.constraints.node_requirements.clear();
  std::erase_if(copy.relations.tokens, [](const TokenSpec& token) { return !token.is_port; });
  return MakeShape(std::move(copy.request), std::move(copy.constraints), std::move(copy.relations));
}

void SortMembers(const State& state, std::vector<TaskId>& members) {
  const auto standing = [&](TaskId id) {
    const Task& task = state.tasks[id];
    return std::tuple(!task.preemption.originator, -int64_t{task.priority}, task.create_time, task.sequence);
  };
  if (!std::ranges::is_sorted(members, {}, standing)) std::ranges::sort(members, {}, standing);
}

}  // namespace berth
