#include "core/sim/preemption_checker.h"

#include <algorithm>

#include "core/sim/checker.h"
#include "core/sim/plain_relations.h"
#include "core/sim/reference_scheduler.h"

namespace berth::sim {
namespace {

World Without(World world, const std::vector<std::string>& victims, const std::string& spared = "") {
  for (const std::string& victim : victims) {
    if (victim != spared) world.tasks.at(victim).leaving_until = kNever;
  }
  return world;
}

bool IsBudgeted(const World& world, const TaskSpec& task) {
  return task.scope == world.budget.scope && AllHold(world.budget.selector, task.labels);
}

std::vector<std::string> PathsBelow(const std::string& ancestor, const std::string& leaf) {
  std::vector<std::string> paths = PathsUpFrom(leaf);
  paths.erase(std::ranges::find(paths, ancestor), paths.end());
  return paths;
}

bool IsWithinGuarantee(const World& world, Recount& sums, const TaskSpec& ask, const std::string& ancestor) {
  bool has_guarantee = false;
  for (const std::string& path : PathsBelow(ancestor, sums.queue_of.at(ask.application))) {
    for (const auto& [resource, guaranteed] : world.FindQueue(path)->settings.guaranteed) {
      for (const auto& [requested, amount] : ask.shape->request) {
        if (requested != resource) continue;
        if (AmountOf(sums.limits[path].Eventually(), resource) + amount > guaranteed) return false;
        has_guarantee = true;
      }
    }
  }
  return has_guarantee;
}

void CheckLaws(const World& world, const TaskSpec& ask, const TaskSpec& victim, Recount& before, Recount& after) {
  const std::string& from = before.queue_of.at(ask.application);
  const std::string& to = before.queue_of.at(victim.application);
  const std::vector<std::string> above_ask = PathsUpFrom(from);
  const std::string common = *std::ranges::find_first_of(above_ask, PathsUpFrom(to));
  Expect(to != kRecoveryQueue && world.FindQueue(to)->settings.policy.preemption != QueuePolicy::Preemption::kDisabled,
         victim.id + " is in a queue that is never preempted");
  for (const std::string& path : PathsBelow(common, from)) {
    Expect(world.FindQueue(path)->settings.policy.preemption != QueuePolicy::Preemption::kFence,
           ask.id + " crossed a fence");
  }
  for (const std::string& path : PathsBelow(common, to)) {
    for (const auto& [resource, guaranteed] : world.FindQueue(path)->settings.guaranteed) {
      const auto staying = [&, name = resource](Recount& sums) {
        return AmountOf(sums.limits[path].used, name) - AmountOf(sums.limits[path].leaving, name);
      };
      Expect(staying(before) < guaranteed || staying(after) >= guaranteed, path + " was pushed below its guarantee");
    }
  }
  const QueuePolicy& policy = world.FindQueue(from)->settings.policy;
  const int64_t margin =
      PrioritySeenFrom(world, common, from, ask.priority) - PrioritySeenFrom(world, common, to, victim.priority);
  const bool by_priority = policy.priority_preemption && margin > 0;
  const bool by_guarantee = margin >= 0 && world.now >= ask.create_time + policy.preemption_delay &&
                            IsWithinGuarantee(world, before, ask, common);
  Expect(world.config->preemption_enabled && (by_priority || by_guarantee),
         ask.id + " has no right to stop " + victim.id);
}

}  // namespace

bool FitsOn(World world, const std::string& ask, const std::string& node, When when) {
  TaskSpec& spec = world.tasks.at(ask).spec;
  const bool had_reservation = !std::exchange(spec.reserved_node, "").empty();
  if (had_reservation) world.ran.insert(spec.application);
  Recount sums(world);
  const Recount::Use& use = sums.nodes[node];
  return world.nodes.contains(node) && !sums.FirstLimit(spec, when) &&
         !FirstObstacle(*spec.shape, world.nodes.at(node), when == When::kNow ? use.Now() : use.Eventually()) &&
         !Neighbours(world, spec, when).FirstObstacle(world.nodes.at(node));
}

void CheckDisruption(const World& world, const Disruption& disruption, const std::string& node) {
  const TaskSpec& ask = world.tasks.at(disruption.ask).spec;
  const World emptied = Without(world, disruption.victims);
  Expect(!ask.preemption.never_preempts, ask.id + " may not preempt");
  Expect(FitsOn(emptied, ask.id, node, When::kEventually), "the victims of " + ask.id + " do not make room");
  Recount before(world);
  Recount after(emptied);
  uint32_t budgeted = 0;
  for (const std::string& id : disruption.victims) {
    const World::Work& work = world.tasks.at(id);
    const TaskSpec& victim = work.spec;
    Expect(before.queue_of.contains(victim.application), id + " is foreign");
    Expect(!victim.node.empty() && work.attempt == 0 && !victim.preemption.pinned,
           id + " is not running, or is pinned");
    Expect(victim.end_time == 0 && work.leaving_until <= world.now, id + " is already ending");
    Expect(!FitsOn(Without(world, disruption.victims, id), ask.id, node, When::kEventually), id + " could be spared");
    if (IsBudgeted(world, victim)) ++budgeted;
    if (ask.preemption.pinned) {
      Expect(victim.priority <= ask.priority, ask.id + " took a higher priority");
    } else {
      CheckLaws(world, ask, victim, before, after);
    }
  }
  for (const auto& [id, work] : world.tasks) {
    const bool awaited = work.disruption != 0 && work.leaving_until > world.now;
    if (budgeted > 0 && awaited && IsBudgeted(world, work.spec)) ++budgeted;
  }
  Expect(budgeted <= world.budget.allowed, "the victims of " + ask.id + " exceed the budget");
}

}  // namespace berth::sim
