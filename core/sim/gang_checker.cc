#include "core/sim/gang_checker.h"

#include <algorithm>

#include "core/sim/checker.h"
#include "core/sim/plain_relations.h"

namespace berth::sim {
namespace {

uint32_t CountMembers(const World& world, const std::string& gang, const std::string& group, bool placed) {
  return std::ranges::count_if(world.tasks, [&](const auto& task) {
    const TaskSpec& spec = task.second.spec;
    return spec.gang == gang && spec.group == group && spec.node.empty() != placed;
  });
}

// Returns what each node holds, for tasks and slots.
std::map<std::string, Amounts> CheckRoom(const World& world, const Jobs& jobs, const State& state) {
  std::map<std::string, Amounts> used;
  std::map<std::string, Amounts> reserved;
  std::map<std::pair<std::string, std::string>, uint32_t> slots;
  for (const auto& [name, work] : world.tasks) {
    if (!work.spec.node.empty()) AddAmounts(used[work.spec.node], work.spec.shape->request);
  }
  for (const TaskId id : state.tasks) {
    const Task& task = state.tasks[id];
    const NamedAmounts& request = state.shapes[task.shape].spec->request;
    if (task.reserved_on) AddAmounts(reserved[state.nodes[task.reserved_on].name], request);
    if (!IsProxy(task.role)) continue;
    const std::string& gang = state.gangs[GangOf(state, id)].name;
    Expect(jobs.contains(gang), "room is held for " + gang + ", which is gone");
    if (!task.node) continue;
    AddAmounts(used[state.nodes[task.node].name], request);
    ++slots[{gang, state.nodes[task.node].name}];
  }
  for (const TaskId id : state.tasks) {
    if (state.tasks[id].role != Role::kSlot) continue;
    const std::string& node = state.nodes[state.tasks[id].node].name;
    Expect(world.nodes.contains(node), "a slot is on a node that is gone");
    Amounts capacity;
    AddAmounts(capacity, world.nodes.at(node).capacity);
    for (const auto& [resource, amount] : state.shapes[state.tasks[id].shape].spec->request) {
      Expect(AmountOf(used[node], resource) <= AmountOf(capacity, resource), "a slot overfills " + node);
    }
  }
  for (const NodeId id : state.nodes) {
    const Node& node = state.nodes[id];
    Expect(Named(state, node.load.used) == used[node.name], "the use of " + node.name + " differs");
    Expect(Named(state, node.load.reserved) == reserved[node.name], "reservations on " + node.name + " differ");
  }
  std::map<std::pair<std::string, std::string>, uint32_t> told;
  for (const auto& [name, job] : jobs) {
    for (const GroupStatus& group : job.status.groups) {
      for (const auto& [node, count] : group.slots) told[{name, node}] += count;
    }
  }
  Expect(told == slots, "the shim was told of other slots");
  return used;
}

// Only for one group of members that are alike, and that have no rules about other tasks.
bool PlainlyFits(const World& world, const Job& job, std::map<std::string, Amounts> used) {
  const GroupSpec& group = job.spec.groups.front();
  std::shared_ptr<const ShapeSpec> shape = group.shape;
  if (job.spec.groups.size() > 1 || !job.spec.min_resources.empty() || !job.spec.domain.keys.empty()) return false;
  for (const auto& [name, work] : world.tasks) {
    // Its anti-affinity might keep the members away.
    if (work.spec.shape->relations.SelectsTasks()) return false;
    if (work.spec.gang != job.spec.id) continue;
    if (shape && shape != work.spec.shape) return false;
    shape = work.spec.shape;
  }
  if (!shape || !shape->relations.tokens.empty() || shape->relations.SelectsTasks()) return false;
  uint32_t fitting = 0;
  for (const auto& [name, node] : world.nodes) {
    for (; fitting < group.min && !FirstObstacle(*shape, node, used[name]); ++fitting)
      AddAmounts(used[name], shape->request);
  }
  return fitting == group.min;
}

}  // namespace

void CheckPlacement(const World& world, const Jobs& jobs, const TaskSpec& ask, const std::string& node) {
  Recount sums(world);
  const NodeSpec& spec = world.nodes.at(node);
  Expect(!FirstObstacle(*ask.shape, spec, sums.nodes[node].used), ask.id + " does not fit on " + node);
  TaskSpec repelling = ask;
  const Relations& relations = ask.shape->relations;
  repelling.shape = MakeShape({}, {}, {.anti_affinity = relations.anti_affinity, .tokens = relations.tokens});
  const Neighbours neighbours(world, repelling, When::kNow);
  const std::optional<Cause> obstacle = neighbours.FirstObstacle(spec);
  Expect(!neighbours.ObstacleAnywhere() && !obstacle, ask.id + " breaks a rule on " + node);
  Expect(ask.gang.empty() || jobs.contains(ask.gang), ask.id + " was placed without its gang");
}

void CheckStartsWhole(const State& state, const Job& job) {
  const Gang& gang = state.gangs[state.gangs.Find(job.spec.id)];
  for (size_t i = 0; i < gang.groups.size() && gang.state == GangState::kStarted; ++i) {
    const GroupSpec& group = job.spec.groups[i];
    // A preemptor may have taken a slot in the same slice.
    Expect(
        state.roster.Count(gang.groups[i], Role::kRequired, Role::kSlot, Role::kLostSlot) + group.finished >= group.min,
        gang.name + " started in part");
  }
}

void CheckGangsAtRest(const World& world, const Jobs& jobs, const State& state) {
  const std::map<std::string, Amounts> used = CheckRoom(world, jobs, state);
  const bool reserves = !state.seats.empty() || !state.reserved.empty();
  // Their anti-affinity might keep members away.
  bool slots_select = false;
  for (const TaskId id : state.tasks) {
    const Task& task = state.tasks[id];
    slots_select |= task.role == Role::kSlot && state.shapes[task.shape].spec->relations.SelectsTasks();
  }
  for (const auto& [name, job] : jobs) {
    const GangStatus& status = job.status;
    Expect(status.groups.size() == job.spec.groups.size(), name + " has no status");
    uint32_t placed = 0;
    uint32_t slots = 0;
    uint32_t missing = 0;
    for (size_t i = 0; i < status.groups.size(); ++i) {
      const GroupSpec& group = job.spec.groups[i];
      Expect(status.groups[i].placed == CountMembers(world, name, group.name, true), name + " miscounts its members");
      uint32_t own = 0;
      for (const auto& [node, count] : status.groups[i].slots) own += count;
      Expect(own == 0 || !job.spec.min_resources.empty() || own + status.groups[i].placed <= group.min,
             name + " holds too much");
      placed += status.groups[i].placed;
      slots += own;
      missing += status.groups[i].missing;
    }
    if (status.state == GangState::kWaiting) Expect(placed + slots == 0, name + " waits, and holds a part");
    if (placed == 0 && job.spec.min_resources.empty())
      Expect(slots == 0 || missing == 0, name + " holds a part with nothing running");
    if (status.needs_nodes && NeedsNode(status.refusals) && !reserves && !slots_select)
      Expect(!PlainlyFits(world, job, used), name + " fits, and waits");
  }
}

}  // namespace berth::sim
