#include "core/sim/reference_scheduler.h"

#include <algorithm>
#include <tuple>

namespace berth::sim {
namespace {

double Fraction(Sum part, Sum whole) { return whole == 0 ? 1 : static_cast<double>(part) / static_cast<double>(whole); }

double LoadOf(const NodeSpec& node, const Amounts& used) {
  double load = 0;
  int resources = 0;
  for (const auto& [resource, capacity] : node.capacity) {
    if (resource != "cpu" && resource != "memory") continue;
    load += Fraction(AmountOf(used, resource), capacity);
    ++resources;
  }
  return resources == 0 ? 0 : load / resources;
}

std::string BestNode(const World& world, Recount& sums, const ShapeSpec& shape, const NodeOrder& order) {
  const int sign = order.policy == NodeOrder::Policy::kSpread ? 1 : -1;
  std::optional<std::tuple<double, int64_t, std::string>> best;
  for (const auto& [name, node] : world.nodes) {
    const Amounts& used = sums.node_used[name];
    if (FirstObstacle(shape, node, used)) continue;
    const std::tuple rank(sign * LoadOf(node, used), sign * sums.node_tasks[name], name);
    if (!best || rank < *best) best = rank;
  }
  return best ? std::get<std::string>(*best) : "";
}

}  // namespace

std::string NextPlacement(const World& world, const NodeOrder& order) {
  Recount sums(world);
  std::map<std::tuple<int, double, std::string, Nanos, Nanos>, const TaskSpec*> line;
  for (const auto& [id, work] : world.tasks) {
    const TaskSpec& ask = work.spec;
    if (!ask.node.empty() || work.paused_until > world.now || !world.applications.contains(ask.application)) continue;
    const ApplicationSpec& application = world.applications.at(ask.application);
    double share = 0;
    for (const auto& [resource, used] : sums.queue_used["root." + application.scope]) {
      share = std::max(share, Fraction(used, AmountOf(sums.capacity, resource)));
    }
    line[{-ask.priority, share, application.scope, application.create_time, ask.create_time}] = &ask;
  }
  for (const auto& [turn, ask] : line) {
    if (const std::string node = BestNode(world, sums, *ask->shape, order); !node.empty()) return ask->id + "@" + node;
  }
  return "";
}

std::map<Cause, uint32_t> CausesOf(const World& world, Recount& sums, const World::Work& ask) {
  if (!world.applications.contains(ask.spec.application))
    return {{{Rule::kApplicationUnknown, ask.spec.application}, 0}};
  if (ask.paused_until > world.now) return {{{Rule::kPlacementFailed, "denied"}, 0}};
  if (world.nodes.empty()) return {{{Rule::kNoNodes, ""}, 0}};
  std::map<Cause, uint32_t> causes;
  for (const auto& [name, node] : world.nodes) {
    const std::optional<Cause> obstacle = FirstObstacle(*ask.spec.shape, node, sums.node_used[name]);
    if (!obstacle) return {};
    ++causes[*obstacle];
  }
  return causes;
}

}  // namespace berth::sim
