// Shorthand for tests of gangs.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/engine/test_cluster.h"

namespace berth {

// A gang of the implicit application, with one group that has no name. Zero CPUs leave its members undescribed.
inline GangSpec TestGang(std::string id, uint32_t size, int64_t cpus = 0, std::string application = "") {
  GangSpec gang{.id = std::move(id), .application = std::move(application), .groups = {{.min = size}}};
  if (cpus > 0) gang.groups.front().shape = MakeShape({{"cpu", cpus * 1000}});
  return gang;
}

inline TaskSpec MemberOf(const GangSpec& gang, std::string id, int64_t cpus, std::string node = "",
                         std::string group = "") {
  TaskSpec task = TestAllocation(std::move(id), cpus, std::move(node), gang.application);
  if (!task.node.empty() && task.application.empty()) task.application = "default/default";
  task.priority = gang.priority;
  task.gang = gang.id;
  task.group = std::move(group);
  return task;
}

// The gang and its members "<id>1", "<id>2" and so on.
inline Batch WithMembers(const GangSpec& gang, int count, int64_t cpus) {
  Batch batch{.gangs = {gang}};
  for (int i = 1; i <= count; ++i) batch.tasks.push_back(MemberOf(gang, gang.id + std::to_string(i), cpus));
  return batch;
}

// The nodes of the gang's slots as its status has them, in order of name, as "n1 n1 n2".
inline std::string SlotsOf(const TestCluster& cluster, const std::string& gang) {
  std::string nodes;
  for (const GroupStatus& group : cluster.gangs.at(gang).groups) {
    for (const auto& [node, count] : group.slots) {
      for (uint32_t i = 0; i < count; ++i) nodes += (nodes.empty() ? "" : " ") + node;
    }
  }
  return nodes;
}

}  // namespace berth
