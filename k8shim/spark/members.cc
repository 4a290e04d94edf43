#include "k8shim/spark/members.h"

#include "k8shim/spark/job.h"

namespace berth::k8shim::spark {

bool IsJob(const Gang* gang) { return gang != nullptr && gang->dialect->kind() == kGangKind; }

PodPtr DriverOf(const Gang* gang) {
  if (!IsJob(gang) || gang->members.empty()) return nullptr;
  return IsSparkDriver(*gang->speaker()) ? gang->speaker() : nullptr;
}

std::vector<Slot> BoundExecutors(const Gang& gang) {
  std::vector<Slot> executors;
  const auto group = gang.groups.find(kExecutor);
  if (group == gang.groups.end()) return executors;
  for (const PodPtr& pod : group->second.members) {
    if (pod->bound()) executors.push_back({pod->node, pod->name});
  }
  return executors;
}

GroupStatus StatusOf(const Gang& gang, const char* group) {
  const auto status = gang.status.groups.find(group);
  return status == gang.status.groups.end() ? GroupStatus() : status->second;
}

std::string InstanceGroupOf(const Pod& driver, const Install& install) {
  return InstanceGroupOf(driver.shape->constraints, install.instance_group_label);
}

}  // namespace berth::k8shim::spark
