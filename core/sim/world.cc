#include "core/sim/world.h"

#include <algorithm>

namespace berth::sim {
namespace {

bool Lists(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::count(names, name) > 0;
}

// Each simulated user is in exactly one group, and each limit names one user or group.
std::vector<Recount::Limit> LimitsOf(const World& world, const ApplicationSpec& application, const std::string& leaf) {
  std::vector<Recount::Limit> users;
  std::vector<Recount::Limit> groups;
  std::vector<Recount::Limit> queues;
  std::string group;
  for (const std::string& path : PathsUpFrom(leaf)) {
    const QueueConfig* queue = world.FindQueue(path);
    if (queue == nullptr) {
      queues.push_back({path});
      continue;
    }
    queues.push_back({path, queue->settings.max, queue->settings.max_applications});
    bool user_is_limited = false;
    for (const LimitConfig& limit : queue->limits) {
      if (!user_is_limited && (Lists(limit.users, application.user) || Lists(limit.users, "*"))) {
        users.push_back({path + " " + application.user, limit.max, limit.max_applications});
        user_is_limited = true;
      }
      if (group.empty() && (Lists(limit.groups, application.groups[0]) || Lists(limit.groups, "*")))
        group = limit.groups[0];
      if (Lists(limit.groups, group)) groups.push_back({path + " " + group, limit.max, limit.max_applications});
    }
  }
  users.insert(users.end(), groups.begin(), groups.end());
  users.insert(users.end(), queues.begin(), queues.end());
  return users;
}

void Count(Recount::Use& use, const World::Work& work, Nanos now) {
  AddAmounts(work.spec.node.empty() ? use.reserved : use.used, work.spec.shape->request);
  if (work.leaving_until > now) AddAmounts(use.leaving, work.spec.shape->request);
}

}  // namespace

std::vector<std::string> PathsUpFrom(std::string path) {
  std::vector<std::string> paths = {path};
  while (path != "root") paths.push_back(path = path.substr(0, path.rfind('.')));
  return paths;
}

const QueueConfig* World::FindQueue(const std::string& path) const {
  if (path == "root") return &config->root;
  const QueueConfig* parent = FindQueue(path.substr(0, path.rfind('.')));
  const auto found = std::ranges::find(parent->children, path.substr(path.rfind('.') + 1), &QueueConfig::name);
  return found == parent->children.end() ? nullptr : &*found;
}

void World::NoteWhatRan() {
  const std::set<std::string> before = std::exchange(ran, {});
  for (const auto& [id, work] : tasks) {
    if (!work.spec.node.empty() || before.contains(work.spec.application)) ran.insert(work.spec.application);
  }
}

Amounts Recount::Use::Eventually() const {
  Amounts taken = used;
  for (const auto& [resource, amount] : reserved) taken[resource] += amount;
  for (const auto& [resource, amount] : leaving) taken[resource] -= amount;
  return taken;
}

Amounts Recount::Use::Now() const {
  Amounts taken = Eventually();
  for (auto& [resource, amount] : taken) amount = std::max(amount, AmountOf(used, resource));
  return taken;
}

Recount::Recount(const World& world) : started(world.ran) {
  for (const auto& [name, node] : world.nodes) AddAmounts(capacity, node.capacity);
  for (const auto& [id, work] : world.tasks) {
    if (!work.spec.node.empty()) AddAmounts(application_used[work.spec.application], work.spec.shape->request);
    if (!work.spec.reserved_node.empty()) started.insert(work.spec.application);
  }
  for (const auto& [id, application] : world.applications) {
    const bool admitted = world.FindQueue(application.queue) != nullptr;
    if (!admitted && !application_used.contains(id)) continue;
    queue_of[id] = admitted ? application.queue : std::string(kRecoveryQueue);
    limits_of[id] = LimitsOf(world, application, queue_of[id]);
    for (const Limit& limit : limits_of[id]) limits[limit.key].count += started.contains(id) ? 1 : 0;
  }
  for (const auto& [id, work] : world.tasks) {
    const TaskSpec& task = work.spec;
    if (work.attempt != 0) ++unconfirmed;
    if (!task.node.empty()) ++nodes[task.node].count;
    if (task.node.empty() && queue_of.contains(task.application)) {
      for (const std::string& path : PathsUpFrom(queue_of[task.application]))
        AddAmounts(pending[path], task.shape->request);
    }
    if (task.node.empty() && task.reserved_node.empty()) continue;
    Count(nodes[task.node.empty() ? task.reserved_node : task.node], work, world.now);
    for (const Limit& limit : limits_of[task.application]) Count(limits[limit.key], work, world.now);
  }
}

std::optional<Cause> Recount::FirstLimit(const TaskSpec& ask, When when) {
  Amounts request;
  AddAmounts(request, ask.shape->request);
  for (const Limit& limit : limits_of[ask.application]) {
    Use use = limits[limit.key];
    for (const auto& [resource, amount] : request) use.reserved[resource] -= ask.reserved_node.empty() ? 0 : amount;
    if (!started.contains(ask.application) && limit.max_applications != 0 &&
        use.count >= static_cast<int64_t>(limit.max_applications)) {
      return Cause{Rule::kApplicationLimit, limit.key};
    }
    for (const auto& [resource, max] : limit.max) {
      if (!request.contains(resource)) continue;
      if (AmountOf(when == When::kNow ? use.Now() : use.Eventually(), resource) + request[resource] > max) {
        return Cause{Rule::kResourceLimit, resource + limit.key};
      }
    }
  }
  return std::nullopt;
}

}  // namespace berth::sim
