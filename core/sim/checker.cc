#include "core/sim/checker.h"

#include <algorithm>
#include <ranges>

#include "core/placement/free_room.h"
#include "core/sim/reference_scheduler.h"

namespace berth::sim {
namespace {

std::map<Cause, uint32_t> Counted(const Refusals& refusals) {
  std::map<Cause, uint32_t> causes;
  for (const Refusal& refusal : refusals) {
    const std::string holder = refusal.user + refusal.group;
    const std::string subject = refusal.subject + refusal.queue + (holder.empty() ? "" : " ") + holder;
    if (refusal.rule != Rule::kDisruptionBudget && refusal.rule < Rule::kNeverFits)
      causes[{refusal.rule, subject}] = refusal.nodes;
  }
  return causes;
}

}  // namespace

void Expect(bool holds, const std::string& otherwise) {
  if (!holds) throw Violation(otherwise);
}

Amounts Named(const State& state, const Totals& totals) {
  Amounts amounts;
  for (const Totals::Entry& entry : totals) amounts[state.resources[entry.resource].name] = entry.value;
  return amounts;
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
    Expect(Named(state, node.load.used) == sums.nodes[node.name].used, "the use of " + node.name + " differs");
    Expect(Named(state, node.load.reserved) == sums.nodes[node.name].reserved,
           "reservations on " + node.name + " differ");
  }
  for (const QueueId id : state.queues) {
    const Queue& queue = state.queues[id];
    Expect(Named(state, queue.pending) == sums.pending[queue.name], "what waits in " + queue.name + " differs");
  }
  for (const QuotaId id : state.quotas) {
    const Quota& quota = state.quotas[id];
    const std::string key = state.queues[quota.queue].name + (quota.holder.empty() ? "" : " ") + quota.holder;
    Expect(Named(state, quota.load.used) == sums.limits[key].used, "the use of " + key + " differs");
    Expect(static_cast<int64_t>(quota.applications) == sums.limits[key].count,
           "the applications of " + key + " differ");
  }
}

void CheckFreeRoom(const Partition& partition) {
  const State& state = partition.state();
  for (const NodeId id : state.nodes) {
    const Node& node = state.nodes[id];
    const auto is_current = [&](const Amount& capacity) {
      return partition.free_room().Free(capacity.resource, id) == Clamp(RoomOn(node, capacity, When::kNow));
    };
    Expect(!node.declared || std::ranges::all_of(node.capacity, is_current), "the free room of a node is stale");
  }
}

void CheckReasons(const World& world, const Partition& partition, const std::map<std::string, Refusals>& told) {
  Recount sums(world);
  std::map<std::string, Amounts> wanting_nodes;
  for (const auto& [name, work] : world.tasks) {
    if (!work.spec.node.empty() || !work.spec.reserved_node.empty()) continue;
    const std::map<Cause, uint32_t> causes = CausesOf(world, sums, work);
    Expect(Counted(partition.Explain(partition.state().tasks.Find(name))) == causes, name + " is wrongly explained");
    if (causes.empty()) continue;
    const Refusals refusals = partition.Explain(partition.state().tasks.Find(name));
    for (const auto& [node, spec] : world.nodes) {
      Expect(refusals.back().rule != Rule::kNeverFits || FirstObstacle(*work.spec.shape, spec, {}).has_value(),
             name + " would fit on an empty node");
    }
    Expect(told.contains(name), name + " was never told why it waits");
    const std::map<Cause, uint32_t> last_told = Counted(told.at(name));
    const Rule rule = last_told.begin()->first.first;
    // Of the asks that lack a node, those beyond what their limits would admit are told of the limit.
    if (causes.begin()->second > 0 || causes.begin()->first.first == Rule::kNoNodes) {
      if (rule == Rule::kResourceLimit || rule == Rule::kApplicationLimit) continue;
      for (const Recount::Limit& limit : sums.limits_of[work.spec.application])
        AddAmounts(wanting_nodes[limit.key], work.spec.shape->request);
    }
    Expect(std::ranges::equal(std::views::keys(last_told), std::views::keys(causes)), name + " has an outdated cause");
  }
  for (const auto& [application, limits] : sums.limits_of) {
    for (const Recount::Limit& limit : limits) {
      for (const auto& [resource, max] : limit.max) {
        const Sum wanted = AmountOf(wanting_nodes[limit.key], resource);
        Expect(wanted <= max, "more asks call for nodes than " + limit.key + " could ever run");
      }
    }
  }
}

void CheckNothingIsLeft(const State& state) {
  Expect(state.tasks.size() + state.nodes.size() + state.applications.size() == 0,
         "a task, node or application leaked");
  Expect(state.shapes.size() + state.identities.size() + state.resources.size() == 0, "a shared row leaked");
  Expect(state.gangs.size() + state.groups.size() + state.seats.size() + state.gangs_by_application.size() == 0,
         "a gang leaked");
  const Census& census = state.census;
  Expect(census.selections.size() + census.topologies.size() + census.regions.size() + census.tallies.size() +
                 census.tokens.size() + census.pools.size() + census.scopes.size() + census.selections_by_mark.size() +
                 census.identities_by_mark.size() ==
             0,
         "a row of the census leaked");
  Expect(state.queues.size() + state.quotas.size() == 2 && state.accounts.size() == 0,
         "a queue, quota or account leaked");
}

}  // namespace berth::sim
