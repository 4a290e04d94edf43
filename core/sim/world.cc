#include "core/sim/world.h"

namespace berth::sim {

Recount::Recount(const World& world) {
  for (const auto& [name, node] : world.nodes) AddAmounts(capacity, node.capacity);
  for (const auto& [id, work] : world.tasks) {
    const TaskSpec& task = work.spec;
    if (work.attempt != 0) ++unconfirmed;
    if (!task.node.empty()) {
      AddAmounts(node_used[task.node], task.shape->request);
      ++node_tasks[task.node];
    }
    const auto application = world.applications.find(task.application);
    if (application == world.applications.end()) continue;
    for (const std::string& queue : {std::string("root"), "root." + application->second.scope}) {
      AddAmounts((task.node.empty() ? queue_pending : queue_used)[queue], task.shape->request);
    }
  }
}

}  // namespace berth::sim
