#include "core/sim/checker.h"

#include <algorithm>
#include <ranges>

#include "core/sim/reference_scheduler.h"

namespace berth::sim {
namespace {

Amounts Named(const State& state, const Totals& totals) {
  Amounts amounts;
  for (const Totals::Entry& entry : totals) amounts[state.resources[entry.resource].name] = entry.value;
  return amounts;
}

std::map<Cause, uint32_t> Counted(const Refusals& refusals) {
  std::map<Cause, uint32_t> causes;
  for (const Refusal& refusal : refusals) causes[{refusal.rule, refusal.subject}] = refusal.nodes;
  return causes;
}

}  // namespace

void Expect(bool holds, const std::string& otherwise) {
  if (!holds) throw Violation(otherwise);
}

void CheckPlacement(const World& world, const Placement& placement) {
  const std::string what = placement.ask + " was placed on " + placement.node;
  Expect(world.tasks.contains(placement.ask) && world.nodes.contains(placement.node), what + ", but one is gone");
  const TaskSpec& ask = world.tasks.at(placement.ask).spec;
  Expect(ask.node.empty(), what + " though it has a node");
  Expect(!FirstObstacle(*ask.shape, world.nodes.at(placement.node), Recount(world).node_used[placement.node]),
         what + " against a rule, or without room");
}

void CheckBooks(const World& world, const State& state) {
  Recount sums(world);
  Expect(Named(state, state.capacity) == sums.capacity, "the capacity differs");
  Expect(state.declared_nodes == world.nodes.size(), "the number of nodes differs");
  Expect(state.tasks.size() == world.tasks.size(), "the number of tasks differs");
  Expect(state.unconfirmed == sums.unconfirmed, "the number of unconfirmed placements differs");
  for (const auto& [name, work] : world.tasks) {
    const TaskId id = state.tasks.Find(name);
    Expect(static_cast<bool>(id), name + " is lost");
    const NodeId node = state.tasks[id].node;
    Expect(work.spec.node == (node ? state.nodes[node].name : ""), name + " is on another node");
  }
  for (const NodeId id : state.nodes) {
    const Node& node = state.nodes[id];
    Expect(Named(state, node.used) == sums.node_used[node.name], "the use of " + node.name + " differs");
  }
  for (const QueueId id : state.queues) {
    const Queue& queue = state.queues[id];
    Expect(Named(state, queue.used) == sums.queue_used[queue.name], "the use of " + queue.name + " differs");
    Expect(Named(state, queue.pending) == sums.queue_pending[queue.name], "what waits in " + queue.name + " differs");
  }
}

void CheckReasons(const World& world, const Partition& partition, const std::map<std::string, Refusals>& told) {
  Recount sums(world);
  for (const auto& [name, work] : world.tasks) {
    if (!work.spec.node.empty()) continue;
    const std::map<Cause, uint32_t> causes = CausesOf(world, sums, work);
    Expect(Counted(partition.Explain(partition.state().tasks.Find(name))) == causes, name + " is wrongly explained");
    if (causes.empty()) continue;
    Expect(told.contains(name), name + " was never told why it waits");
    const std::map<Cause, uint32_t> last_told = Counted(told.at(name));
    Expect(std::ranges::equal(std::views::keys(last_told), std::views::keys(causes)), name + " has an outdated cause");
  }
}

void CheckNothingIsLeft(const State& state) {
  Expect(state.tasks.size() + state.nodes.size() + state.applications.size() == 0,
         "a task, node or application leaked");
  Expect(state.shapes.size() + state.identities.size() + state.resources.size() == 0, "a shared row leaked");
  Expect(state.queues.size() == 1, "a queue leaked");
}

}  // namespace berth::sim
