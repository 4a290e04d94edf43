#include "core/sim/reference_scheduler.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/sim/plain_relations.h"

namespace berth::sim {
namespace {

double Fraction(Sum part, Sum whole) { return whole == 0 ? 1 : static_cast<double>(part) / static_cast<double>(whole); }

std::optional<Sum> Listed(const NamedAmounts& amounts, const std::string& resource) {
  const auto found = std::ranges::find(amounts, resource, &NamedAmounts::value_type::first);
  return found == amounts.end() ? std::nullopt : std::optional<Sum>(found->second);
}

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

class Reference {
 public:
  explicit Reference(const World& world) : world_(world), sums_(world) {}

  std::string Next() {
    const TaskSpec* ask = FirstIn("root");
    return ask == nullptr ? "" : ask->id + "@" + BestNode(*ask);
  }

 private:
  using Key = std::tuple<std::vector<double>, std::string>;

  const std::string& BestNode(const TaskSpec& ask) {
    const ShapeSpec& shape = *ask.shape;
    const auto [known, added] = best_node_.try_emplace({&shape, ask.scope + ask.labels.key()});
    if (!added) return known->second;
    const bool packs = world_.config->bin_pack.value_or(false);
    const int sign = packs ? -1 : 1;
    const Neighbours neighbours(world_, ask, When::kNow);
    std::optional<std::tuple<std::pair<int, int>, std::tuple<int64_t, int64_t>, double, int64_t, std::string>> best;
    for (const auto& [name, node] : world_.nodes) {
      const Recount::Use& use = sums_.nodes[name];
      if (FirstObstacle(shape, node, use.Now()) || neighbours.FirstObstacle(node)) continue;
      const std::tuple rank(PlainTier(shape.constraints, node), neighbours.Penalty(node, packs),
                            sign * LoadOf(node, use.used), sign * use.count, name);
      if (!best || rank < *best) best = rank;
    }
    return known->second = best ? std::get<std::string>(*best) : "";
  }

  // The ask that fits and whose turn it is, in the queue's subtree.
  const TaskSpec* FirstIn(const std::string& path) {
    const QueueConfig& queue = *world_.FindQueue(path);
    std::map<Key, const TaskSpec*> line;
    for (const QueueConfig& child : queue.children) {
      const std::string child_path = path + "." + child.name;
      const TaskSpec* ask = FirstIn(child_path);
      if (ask == nullptr) continue;
      std::vector<double> key = {-PriorityOf(child_path, path, *ask), ShareOf(child_path), -WaitingIn(child_path)};
      if (!queue.settings.policy.priority_first) std::swap(key[0], key[1]);
      line[{key, child.name}] = ask;
    }
    for (const auto& [id, work] : world_.tasks) {
      const TaskSpec& ask = work.spec;
      if (!ask.node.empty() || work.paused_until > world_.now || sums_.queue_of[ask.application] != path) continue;
      if (!sums_.FirstLimit(ask, When::kNow) && !BestNode(ask).empty()) line[{KeyInLeaf(queue, ask), ""}] = &ask;
    }
    return line.empty() ? nullptr : line.begin()->second;
  }

  std::vector<double> KeyInLeaf(const QueueConfig& leaf, const TaskSpec& ask) {
    const auto submitted = static_cast<double>(world_.applications.at(ask.application).create_time);
    std::vector<double> key = {submitted};
    if (leaf.settings.policy.fair_applications) {
      key.assign(4, 0);
      for (const auto& [resource, used] : sums_.application_used[ask.application]) {
        key.push_back(Fraction(used, Listed(leaf.settings.guaranteed, resource).value_or(1)));
      }
      std::ranges::sort(key, std::ranges::greater());
      key.resize(4);
    }
    key.insert(leaf.settings.policy.priority_first ? key.begin() : key.end(), -ask.priority);
    key.insert(key.end(), {submitted, static_cast<double>(ask.create_time)});
    return key;
  }

  // That of its next ask; but a queue that does not sort by priority shows the highest that waits in it.
  double PriorityOf(const std::string& path, const std::string& parent, const TaskSpec& next) {
    std::string unsorted;
    for (const std::string& below : PathsUpFrom(sums_.queue_of[next.application])) {
      if (!world_.FindQueue(below)->settings.policy.priority_first) unsorted = below;
      if (below == path) break;
    }
    int64_t priority = PrioritySeenFrom(world_, parent, sums_.queue_of[next.application], next.priority);
    for (const auto& [id, work] : world_.tasks) {
      const std::string& leaf = sums_.queue_of[work.spec.application];
      if (unsorted.empty() || !work.spec.node.empty() || !leaf.starts_with(unsorted)) continue;
      priority = std::max(priority, PrioritySeenFrom(world_, parent, leaf, work.spec.priority));
    }
    return static_cast<double>(priority);
  }

  double ShareOf(const std::string& path) {
    double share = 0;
    for (const auto& [resource, used] : sums_.limits[path].used) {
      std::optional<Sum> whole = Listed(world_.FindQueue(path)->settings.guaranteed, resource);
      for (const std::string& above : PathsUpFrom(path)) {
        if (!whole) whole = Listed(world_.FindQueue(above)->settings.max, resource);
      }
      share = std::max(share, Fraction(used, whole.value_or(AmountOf(sums_.capacity, resource))));
    }
    return share;
  }

  double WaitingIn(const std::string& path) {
    double waiting = 0;
    for (const auto& [resource, amount] : sums_.pending[path]) {
      waiting += std::floor(Fraction(amount, AmountOf(sums_.capacity, resource)) * 1e9);
    }
    return waiting;
  }

  const World& world_;
  Recount sums_;
  std::map<std::pair<const ShapeSpec*, std::string>, std::string> best_node_;
};

}  // namespace

int64_t PrioritySeenFrom(const World& world, const std::string& ancestor, const std::string& leaf, int64_t priority) {
  for (const std::string& path : PathsUpFrom(leaf)) {
    if (path == ancestor) break;
    const QueuePolicy& policy = world.FindQueue(path)->settings.policy;
    priority = policy.priority_fence ? policy.priority_offset : priority + policy.priority_offset;
  }
  return priority;
}

std::string NextPlacement(const World& world) { return Reference(world).Next(); }

std::map<Cause, uint32_t> CausesOf(const World& world, Recount& sums, const World::Work& ask) {
  const auto application = world.applications.find(ask.spec.application);
  if (application == world.applications.end()) return {{{Rule::kApplicationUnknown, ask.spec.application}, 0}};
  if (world.FindQueue(application->second.queue) == nullptr)
    return {{{Rule::kQueueMissing, application->second.queue}, 0}};
  if (ask.paused_until > world.now) return {{{Rule::kPlacementFailed, "denied"}, 0}};
  if (const std::optional<Cause> limit = sums.FirstLimit(ask.spec, When::kNow)) return {{*limit, 0}};
  const Neighbours neighbours(world, ask.spec, When::kNow);
  if (const std::optional<Cause> cause = neighbours.ObstacleAnywhere()) return {{*cause, 0}};
  if (world.nodes.empty()) return {{{Rule::kNoNodes, ""}, 0}};
  std::map<Cause, uint32_t> causes;
  for (const auto& [name, node] : world.nodes) {
    std::optional<Cause> obstacle = FirstObstacle(*ask.spec.shape, node, sums.nodes[name].Now());
    if (!obstacle) obstacle = neighbours.FirstObstacle(node);
    if (!obstacle) return {};
    ++causes[*obstacle];
  }
  return causes;
}

}  // namespace berth::sim
